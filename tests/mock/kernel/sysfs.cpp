#include "tests/mock/kernel/sysfs.h"

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <utility>

#include "tests/mock/preload/wire.h"

namespace mock {
namespace {

constexpr const char* kThrottleReasons[] = {"pl1",  "pl2",           "pl4",    "thermal",
                                            "ratl", "vr_thermalert", "vr_tdc", "prochot"};
constexpr char kPciRoot[] = "sys/devices/pci0000:00";

int64_t Milliseconds(Time time) { return time / std::chrono::milliseconds(1); }

// One folder of attributes.
class Folder {
 public:
  using Number = std::function<int64_t()>;
  enum Effect { kQuiet, kWakes };

  Folder(Device& device, Path path) : device_(device), path_(std::move(path)) {}

  void Fixed(const Path& name, const std::string& text) const {
    device_.tree.Write(path_ / name, text + "\n");
  }
  void Text(const Path& name, Effect effect, const Tree::Show& show) const {
    device_.tree.WriteLive(
        path_ / name, [show] { return show() + "\n"; },
        [&device = device_, effect] {
          if (effect == kWakes) device.activity.Wake();
        });
  }
  void Live(const Path& name, Effect effect, const Number& number) const {
    Text(name, effect, [number] { return std::to_string(number()); });
  }
  void Constant(const Path& name, Effect effect, int64_t value) const {
    Live(name, effect, [value] { return value; });
  }

 private:
  Device& device_;
  Path path_;
};

using enum Folder::Effect;

Folder::Number RequestedMhz(const Device& device, int gt) {
  return [&device, gt] {
    return std::llround(device.activity.timeline(gt).At(Now()).phase.frequency_hz / 1e6);
  };
}

Folder::Number ActualMhz(const Device& device, int gt) {
  return
      [&device, gt] { return device.activity.GtAwake(gt, Now()) ? RequestedMhz(device, gt)() : 0; };
}

Folder::Number SleepMilliseconds(Device& device, int gt) {
  return [&device, gt] { return Milliseconds(device.activity.SleepTime(gt)); };
}

// intel_gt_sysfs_pm.c. The card's own gt_* files are older names for the first GT's.
void PublishI915Gt(Device& device, int gt) {
  const Spec& spec = device.spec;
  const auto publish_frequencies = [&](const Folder& folder, const std::string& prefix) {
    const auto name = [&](const char* kind) { return fmt::format("{}_{}_freq_mhz", prefix, kind); };
    folder.Live(name("act"), kQuiet, ActualMhz(device, gt));
    folder.Live(name("cur"), kQuiet, RequestedMhz(device, gt));
    for (const char* kind : {"min", "RP1", "RPn"})
      folder.Constant(name(kind), kQuiet, spec.min_mhz);
    for (const char* kind : {"max", "boost", "RP0"}) {
      folder.Constant(name(kind), kQuiet, spec.max_mhz);
    }
  };
  if (gt == 0) {
    const Folder card(device, CardFolder(device));
    publish_frequencies(card, "gt");
    card.Live("power/rc6_residency_ms", kWakes, SleepMilliseconds(device, gt));
  }
  if (spec.i915_perf_revision < 5) return;  // Such kernels have no folder for each GT.

  const Folder folder(device, CardFolder(device) / fmt::format("gt/gt{}", gt));
  folder.Fixed("id", std::to_string(gt));
  publish_frequencies(folder, "rps");
  folder.Live("punit_req_freq_mhz", kQuiet, RequestedMhz(device, gt));
  folder.Fixed("rc6_enable", "1");
  folder.Live("rc6_residency_ms", kWakes, SleepMilliseconds(device, gt));
  if (spec.graphics_version < kGen11) return;
  folder.Constant("throttle_reason_status", kWakes, 0);
  for (const char* reason : kThrottleReasons) {
    folder.Constant(fmt::format("throttle_reason_{}", reason), kWakes, 0);
  }
}

// xe_gt_freq.c, xe_gt_throttle.c and xe_gt_idle.c.
void PublishXeGt(Device& device, int gt) {
  const Spec& spec = device.spec;
  const Folder folder(device,
                      PciFolder(device) / fmt::format("tile{}/gt{}", spec.gts[gt].tile, gt));
  folder.Live("freq0/act_freq", kWakes, ActualMhz(device, gt));
  folder.Live("freq0/cur_freq", kWakes, RequestedMhz(device, gt));
  folder.Constant("freq0/min_freq", kWakes, spec.min_mhz);
  folder.Constant("freq0/max_freq", kWakes, spec.max_mhz);
  folder.Constant("freq0/rp0_freq", spec.newer_xe ? kQuiet : kWakes, spec.max_mhz);
  folder.Constant("freq0/rpe_freq", kWakes, spec.min_mhz);
  folder.Constant("freq0/rpn_freq", kQuiet, spec.min_mhz);
  folder.Constant("freq0/throttle/status", kWakes, 0);
  for (const char* reason : kThrottleReasons) {
    folder.Constant(fmt::format("freq0/throttle/reason_{}", reason), kWakes, 0);
  }
  if (spec.newer_xe) {
    folder.Constant("freq0/rpa_freq", kWakes, spec.max_mhz);
    folder.Text("freq0/throttle/reasons", kWakes, [] { return "none"; });
  }
  folder.Fixed("gtidle/name", fmt::format("gt{}-{}", gt, spec.gts[gt].media ? "mc" : "rc"));
  folder.Live("gtidle/idle_residency_ms", kWakes, SleepMilliseconds(device, gt));
  folder.Text("gtidle/idle_status", kWakes,
              [&device, gt] { return device.activity.GtAwake(gt, Now()) ? "gt-c0" : "gt-c6"; });
}

// i915_hwmon.c and xe_hwmon.c. Before Battlemage, xe has only the package's channel.
void PublishHwmon(Device& device) {
  const Folder folder(device, HwmonFolder(device));
  const auto energy = [&device](double share) {
    return [&device, share] { return std::llround(device.joules.At(Now()) * share * 1e6); };
  };
  folder.Fixed("name", device.driver_name());
  if (!device.is_xe()) {
    folder.Live("energy1_input", kWakes, energy(1));
    folder.Constant("power1_max", kWakes, 55'000'000);
    folder.Constant("power1_rated_max", kWakes, 55'000'000);
    folder.Constant("in0_input", kWakes, 650);
    folder.Constant("temp1_input", kWakes, 54'000);
    folder.Constant("fan1_input", kWakes, 1200);
  } else if (device.spec.graphics_version < kXe2) {
    folder.Fixed("energy2_label", "pkg");
    folder.Live("energy2_input", kWakes, energy(1));
    folder.Fixed("power2_label", "pkg");
    folder.Constant("power2_max", kWakes, 55'000'000);
    folder.Constant("power2_rated_max", kWakes, 55'000'000);
  } else {
    folder.Fixed("energy1_label", "card");
    folder.Live("energy1_input", kWakes, energy(1));
    folder.Fixed("energy2_label", "pkg");
    folder.Live("energy2_input", kWakes, energy(0.75));
    folder.Fixed("power1_label", "card");
    folder.Constant(device.spec.newer_xe ? "power1_cap" : "power1_max", kWakes, 190'000'000);
    if (!device.spec.newer_xe) folder.Fixed("power2_label", "pkg");
    folder.Constant(device.spec.newer_xe ? "power1_crit" : "power2_crit", kWakes, 380'000'000);
  }
  if (device.spec.newer_xe) {
    folder.Fixed("temp2_label", "pkg");
    folder.Constant("temp2_input", kWakes, 54'000);
    folder.Fixed("temp3_label", "vram");
    folder.Constant("temp3_input", kWakes, 56'000);
    folder.Constant("fan1_input", kWakes, 1200);
  }
  device.tree.Link(HwmonFolder(device) / "device", PciFolder(device));
}

void PublishPci(Device& device) {
  const Spec& spec = device.spec;
  const Path path = PciFolder(device);
  const Folder folder(device, path);
  folder.Fixed("vendor", "0x8086");
  folder.Fixed("device", fmt::format("{:#06x}", spec.device_id));
  folder.Fixed("revision", fmt::format("{:#04x}", spec.revision));
  folder.Fixed("subsystem_vendor", "0x8086");
  folder.Fixed("subsystem_device", "0x1000");
  folder.Fixed("class", "0x030000");
  folder.Fixed("uevent", fmt::format("DRIVER={}\nPCI_CLASS=30000\nPCI_ID=8086:{:04X}\n"
                                     "PCI_SUBSYS_ID=8086:1000\nPCI_SLOT_NAME={}",
                                     device.driver_name(), spec.device_id, device.address));

  Activity& activity = device.activity;
  folder.Fixed("power/control", "auto");
  folder.Text("power/runtime_status", kQuiet,
              [&] { return activity.Suspended() ? "suspended" : "active"; });
  folder.Live("power/autosuspend_delay_ms", kQuiet,
              [&] { return Milliseconds(activity.autosuspend_delay()); });
  folder.Live("power/runtime_active_time", kQuiet,
              [&] { return Milliseconds(activity.ActiveTime()); });
  folder.Live("power/runtime_suspended_time", kQuiet,
              [&] { return Milliseconds(activity.SuspendedTime()); });

  const Path driver = Path("sys/bus/pci/drivers") / device.driver_name();
  device.tree.MakeFolder(driver);
  device.tree.Link(path / "driver", driver);
  device.tree.Link(path / "subsystem", "sys/bus/pci");
  if (spec.virtual_function()) {
    device.tree.LinkVerbatim(path / "physfn", Path("..") / spec.physical_function);
  }
}

bool HasHwmon(const Spec& spec) { return spec.discrete() && !spec.virtual_function(); }

std::vector<std::pair<std::string, int>> Nodes(const Device& device) {
  return {{fmt::format("card{}", device.card), device.card},
          {fmt::format("renderD{}", device.render_minor()), device.render_minor()}};
}

// The links by which clients find the device, each with its target.
std::vector<std::pair<Path, Path>> EntryPoints(const Device& device) {
  const Path pci = PciFolder(device);
  std::vector<std::pair<Path, Path>> links = {
      {Path("sys/bus/pci/devices") / device.address, pci},
      {Path("sys/bus/pci/drivers") / device.driver_name() / device.address, pci}};
  if (HasHwmon(device.spec)) {
    links.emplace_back("sys/class/hwmon" / HwmonFolder(device).filename(), HwmonFolder(device));
  }
  for (const auto& [name, minor] : Nodes(device)) {
    links.emplace_back(fmt::format("sys/dev/char/{}:{}", wire::kDrmMajor, minor),
                       pci / "drm" / name);
    links.emplace_back(Path("sys/class/drm") / name, pci / "drm" / name);
  }
  return links;
}

}  // namespace

Path PciFolder(const Device& device) { return Path(kPciRoot) / device.address; }
Path CardFolder(const Device& device) {
  return PciFolder(device) / fmt::format("drm/card{}", device.card);
}
Path HwmonFolder(const Device& device) {
  return PciFolder(device) / fmt::format("hwmon/hwmon{}", device.card + 2);
}

// The ways in come last, so that a client that is already looking finds a whole device.
void PublishDevice(Device& device) {
  Tree& tree = device.tree;
  PublishPci(device);
  for (const auto& [name, minor] : Nodes(device)) {
    const Path path = PciFolder(device) / "drm" / name;
    const Folder folder(device, path);
    folder.Fixed("dev", fmt::format("{}:{}", wire::kDrmMajor, minor));
    folder.Fixed("uevent", fmt::format("MAJOR={}\nMINOR={}\nDEVNAME=dri/{}\nDEVTYPE=drm_minor",
                                       wire::kDrmMajor, minor, name));
    tree.Link(path / "device", PciFolder(device));
    tree.Link(path / "subsystem", "sys/class/drm");
  }
  if (!device.spec.virtual_function()) {
    tree.MakeFolder(CardFolder(device) / "metrics");
    for (int gt = 0; gt < std::ssize(device.spec.gts); ++gt) {
      device.is_xe() ? PublishXeGt(device, gt) : PublishI915Gt(device, gt);
    }
  }
  if (HasHwmon(device.spec)) PublishHwmon(device);
  for (const auto& [name, minor] : Nodes(device)) tree.MakeNode(Path("dev/dri") / name, minor);
  for (const auto& [link, target] : EntryPoints(device)) tree.Link(link, target);
}

void WithdrawDevice(Device& device) {
  Tree& tree = device.tree;
  tree.Remove(CardFolder(device) / "metrics");
  for (const auto& [name, minor] : Nodes(device)) tree.Remove(Path("dev/dri") / name);
  for (const auto& [link, target] : EntryPoints(device)) tree.Remove(link);
  tree.Remove(PciFolder(device));
}

}  // namespace mock
