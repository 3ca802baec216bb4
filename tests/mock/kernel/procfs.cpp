#include "tests/mock/kernel/procfs.h"

#include <fmt/core.h>

namespace mock {
namespace {

constexpr char kPlainFdinfo[] = "pos:\t0\nflags:\t02100002\nmnt_id:\t26\nino:\t685\n";
constexpr const char* kI915Classes[kEngineClasses] = {"render", "copy", "video", "video-enhance",
                                                      "compute"};
constexpr const char* kXeClasses[kEngineClasses] = {"rcs", "bcs", "vcs", "vecs", "ccs"};

Path ProcessFolder(int pid) { return fmt::format("proc/{}", pid); }
Path FdLink(int pid, int fd) { return fmt::format("proc/{}/fd/{}", pid, fd); }
Path FdinfoFile(int pid, int fd) { return fmt::format("proc/{}/fdinfo/{}", pid, fd); }

// print_size() in drm_file.c takes the largest unit that loses nothing.
std::string Size(uint64_t bytes) {
  if (bytes == 0 || bytes % 1024 != 0) return std::to_string(bytes);
  return bytes % (1 << 20) == 0 ? fmt::format("{} MiB", bytes >> 20)
                                : fmt::format("{} KiB", bytes >> 10);
}

std::string Region(const char* name, uint64_t bytes) {
  return fmt::format(
      "drm-total-{0}:\t{1}\ndrm-shared-{0}:\t0\ndrm-active-{0}:\t0\n"
      "drm-resident-{0}:\t{1}\ndrm-purgeable-{0}:\t0\n",
      name, Size(bytes));
}

std::string MemoryLines(const Device& device, const ClientOptions& options) {
  const bool discrete = device.spec.discrete();
  if (device.is_xe()) {
    return Region("system", 0) + Region("gtt", options.system_bytes) +
           (discrete ? Region("vram0", options.device_bytes) : "") + Region("stolen", 0);
  }
  return Region("system0", options.system_bytes) +
         (discrete ? Region("local0", options.device_bytes) + Region("stolen-local0", 0)
                   : Region("stolen-system0", 0));
}

// show_client_class() in i915_drm_client.c, and show_run_ticks() in xe_drm_client.c.
std::string EngineLines(const Device& device, ClientId id, Time publish_every) {
  const Spec& spec = device.spec;
  if (spec.graphics_version == kHaswell || (spec.newer_xe && spec.virtual_function())) return "";
  const Time now = Now();
  const Time published = publish_every > Time::zero() ? now - now % publish_every : now;
  std::string lines;
  for (size_t index = 0; index < kEngineClasses; ++index) {
    const auto engine = static_cast<EngineClass>(index);
    const int capacity = CountEngines(spec, engine);
    if (capacity == 0) continue;
    const char* name = device.is_xe() ? kXeClasses[index] : kI915Classes[index];
    const Time busy = device.activity.ClientTime(id, engine, published);
    lines += device.is_xe()
                 ? fmt::format("drm-cycles-{0}:\t{1}\ndrm-total-cycles-{0}:\t{2}\n", name,
                               Ticks(busy, spec.cs_timestamp_hz), device.CsTimestamp(now))
                 : fmt::format("drm-engine-{}:\t{} ns\n", name, busy.count());
    if (capacity > 1) lines += fmt::format("drm-engine-capacity-{}:\t{}\n", name, capacity);
  }
  return lines;
}

}  // namespace

// Built aside and moved into place, because a real process never shows half of its files.
void Procfs::AddProcess(const FakeProcess& process) {
  if (processes_.contains(process.pid)) EndProcess(process.pid);
  const Path folder = "process";
  const std::string comm = process.comm.substr(0, 15);
  tree_.Write(folder / "comm", comm + "\n");
  tree_.Write(folder / "cgroup", process.cgroup);
  std::string stat = fmt::format("{0} ({1}) S 1 {0} {0} 0 -1 4194304 0 0 0 0 0 0 0 0 20 0 1 0 {2}",
                                 process.pid, comm, ++start_time_);
  for (int field = 23; field <= 52; ++field) stat += field <= 24 ? " 4096" : " 0";
  tree_.Write(folder / "stat", stat + "\n");
  tree_.MakeFolder(folder / "fd");
  tree_.MakeFolder(folder / "fdinfo");
  for (int fd = 0; fd < process.other_descriptors; ++fd) {
    tree_.Write(folder / "fdinfo" / std::to_string(fd), kPlainFdinfo);
    tree_.LinkVerbatim(folder / "fd" / std::to_string(fd), "/dev/null");
    processes_[process.pid][fd] = kNoClient;
  }
  processes_.try_emplace(process.pid);
  std::filesystem::rename(tree_.root() / folder, tree_.root() / ProcessFolder(process.pid));
}

void Procfs::EndProcess(int pid) {
  tree_.Remove(ProcessFolder(pid));
  processes_.erase(pid);
}

ClientId Procfs::OpenClient(int pid, Device& device, const ClientOptions& options) {
  const ClientId id = clients_.size() + 1;
  clients_[id] = {&device, options};
  ShareClient(id, pid);
  return id;
}

void Procfs::ShareClient(ClientId client, int pid) {
  Device& device = *clients_.at(client).device;
  Descriptors& descriptors = processes_.at(pid);
  int fd = 0;
  while (descriptors.contains(fd)) ++fd;
  descriptors[fd] = client;
  tree_.WriteLive(
      FdinfoFile(pid, fd), [this, client] { return Fdinfo(client); },
      [&device] {
        if (device.is_xe()) device.activity.Wake();
      });
  tree_.LinkVerbatim(FdLink(pid, fd), fmt::format("/dev/dri/renderD{}", device.render_minor()));
}

void Procfs::UpdateClient(ClientId client, const ClientOptions& options) {
  clients_.at(client).options = options;
}

void Procfs::CloseClient(ClientId client) {
  for (auto& [pid, descriptors] : processes_) {
    for (const auto& [fd, owner] : descriptors) {
      if (owner != client) continue;
      tree_.Remove(FdLink(pid, fd));
      tree_.Remove(FdinfoFile(pid, fd));
    }
    std::erase_if(descriptors, [&](const auto& entry) { return entry.second == client; });
  }
}

std::string Procfs::Fdinfo(ClientId id) const {
  const Client& client = clients_.at(id);
  const Device& device = *client.device;
  return fmt::format("{}drm-driver:\t{}\ndrm-client-id:\t{}\ndrm-pdev:\t{}\n{}{}", kPlainFdinfo,
                     device.driver_name(), id, device.address, MemoryLines(device, client.options),
                     EngineLines(device, id, client.options.publish_every));
}

}  // namespace mock
