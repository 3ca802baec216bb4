#include "perfcore/drivers/drm_device.h"

#include <xf86drm.h>

#include <system_error>

#include "perfcore/io/file.h"

namespace perfcore {
namespace {

// ENOTSUPP is the kernel's own, but i915 without OA lets it out (i915_perf_add_config_ioctl).
constexpr int kKernelNotSupported = 524;

std::string CardPath(const std::string& address) {
  const std::string drm = "/sys/bus/pci/devices/" + address + "/drm";
  const auto cards = ListNumbered(drm, "card");
  if (cards.empty()) throw std::system_error(ENOENT, std::generic_category(), "no card in " + drm);
  return drm + "/card" + std::to_string(cards.front());
}

}  // namespace

DrmDevice::DrmDevice(UniqueFd fd, const std::string& address, Driver driver)
    : info_{.address = address, .driver = driver},
      fd_(std::move(fd)),
      card_path_(CardPath(address)),
      // i915's unbind removes metrics/ first, and then waits for the GT that our stream keeps awake
      // (i915_driver_unregister). A device without OA has no such directory.
      witness_path_(InodeOf(card_path_ + "/metrics") != 0 ? card_path_ + "/metrics" : card_path_),
      witness_inode_(InodeOf(witness_path_)) {}

bool DrmDevice::IsBound() const { return InodeOf(witness_path_) == witness_inode_; }

int DrmDevice::Ioctl(unsigned long request, void* argument) const {
  return drmIoctl(fd_.get(), request, argument);
}

uint64_t DrmDevice::ReadHertz(const std::string& file) const {
  return ReadNumber(card_path_ + "/" + file).value_or(0) * 1'000'000;
}

std::string DrmDevice::ConfigIdPath(const std::string& uuid) const {
  return card_path_ + "/metrics/" + uuid + "/id";
}

// Anyone may remove a configuration and ids are recycled, so none is remembered for reuse.
uint64_t DrmDevice::AddOrReuseConfig(const MetricSet& set) {
  if (const int id = AddConfig(set); id > 0) return own_configs_[set.uuid] = id;
  if (errno == kKernelNotSupported) errno = ENODEV;
  if (errno != EADDRINUSE) ThrowErrno("the kernel refused metric set " + set.symbol);

  const auto id = ReadNumber(ConfigIdPath(set.uuid));
  if (!id) ThrowErrno("cannot read " + ConfigIdPath(set.uuid));
  return *id;
}

std::unique_ptr<Stream> DrmDevice::OpenUnit(const MetricSet& set, const StreamOptions& options) {
  const uint64_t id = AddOrReuseConfig(set);
  auto stream = OpenConfig(set, id, options);
  // Had the id gone to another configuration meanwhile, we would decode that with our equations.
  if (ReadNumber(ConfigIdPath(set.uuid)) != id) {
    throw std::system_error(ESTALE, std::generic_category(),
                            "metric set " + set.symbol + " was removed while we opened it");
  }
  return stream;
}

void DrmDevice::RemoveOwnConfigs() {
  if (!IsBound()) return;
  for (const auto& [uuid, id] : own_configs_) {
    if (ReadNumber(ConfigIdPath(uuid)) == id) RemoveConfig(id);
  }
}

std::span<const std::byte> StreamFile::Read() {
  const ssize_t size = TEMP_FAILURE_RETRY(read(fd_.get(), buffer_.data(), buffer_.size()));
  if (size == 0) errno = EAGAIN;
  return {buffer_.data(), size > 0 ? static_cast<size_t>(size) : 0};
}

}  // namespace perfcore
