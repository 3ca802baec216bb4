#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <random>

#include "perfcore/accumulation/delta_sum.h"
#include "tests/unit/perfcore/accumulation.h"

namespace test {
namespace {

// A stream whose counters gain arbitrary amounts, with the plain sums of those amounts.
struct Story {
  // `start_seed` moves where the counters and the timestamp start, and nothing else.
  Story(Generation generation, uint64_t seed, uint64_t start_seed, size_t length)
      : fields(FieldsOf(generation.format)) {
    std::mt19937_64 random(seed);
    std::mt19937_64 start(start_seed);
    uint64_t time = 0 - start() % 100'000;
    std::vector<uint64_t> values(fields.size());
    std::ranges::generate(values, std::ref(start));
    sums.resize(fields.size());
    uint32_t context = 0;
    for (size_t i = 0; i < length; ++i) {
      const bool switches = random() % 6 == 0;
      if (switches) context = 0x80 * (random() % 24);
      const uint32_t valid = context != 0 && random() % 16 != 0 ? kValid : 0;
      time += random() % 32 == 0 ? 150'000 : random() % 1400;
      RawReport& report = reports.emplace_back(generation.format, time,
                                               (switches ? kSwitch : kTimer) | valid, context);
      for (size_t f = 0; f < fields.size(); ++f) {
        const uint64_t gain = random() >> (64 - fields[f].bits + random() % 3 * 12);
        report.Set(fields[f], values[f] += gain);
        sums[f] += i > 0 ? gain : 0;
      }
    }
  }

  std::vector<Field> fields;
  std::vector<RawReport> reports;
  std::vector<uint64_t> sums;
};

void ForAll(const std::function<void(Generation, uint64_t seed, size_t length)>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=40", 0);
  EXPECT_TRUE(rc::check([&] {
    property(
        kEveryLayout.at(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, kEveryLayout.size()))),
        *rc::gen::arbitrary<uint64_t>(), *rc::gen::inRange<size_t>(2, 400));
  }));
}

void AssertSameWindows(Accumulation& a, Accumulation& b, const std::vector<Field>& fields) {
  RC_ASSERT(a.Windows().size() == b.Windows().size());
  RC_ASSERT(a.ByOwner() == b.ByOwner());
  for (const Field& field : fields)
    RC_ASSERT(a.ByOwner(field.bank, field.index) == b.ByOwner(field.bank, field.index));
}

TEST(Property, TotalsDoNotDependOnHowReadsSplitTheStream) {
  ForAll([](Generation generation, uint64_t seed, size_t length) {
    const Story story(generation, seed, seed, length);
    Accumulation whole(generation);
    Accumulation split(generation);
    whole.Read(story.reports);
    std::mt19937_64 random(seed);
    for (auto next = story.reports.begin(); next != story.reports.end();) {
      const auto count = std::min(static_cast<ptrdiff_t>(random() % 9), story.reports.end() - next);
      split.Read({next, next + count});
      next += count;
    }
    AssertSameWindows(whole, split, story.fields);
  });
}

TEST(Property, TotalsDoNotDependOnWhereCountersStart) {
  ForAll([](Generation generation, uint64_t seed, size_t length) {
    const Story one(generation, seed, 1, length);
    Accumulation a(generation);
    Accumulation b(generation);
    AssertSameWindows(a.Read(one.reports),
                      b.Read(Story(generation, seed, seed + 2, length).reports), one.fields);
  });
}

TEST(Property, ContextsAddUpToWhatTheDeviceCounted) {
  ForAll([](Generation generation, uint64_t seed, size_t length) {
    const Story story(generation, seed, seed, length);
    Accumulation sums(generation);
    sums.Read(story.reports);
    for (size_t f = 0; f < story.fields.size(); ++f) {
      RC_ASSERT(sums.Total(story.fields[f].bank, story.fields[f].index) == story.sums[f]);
    }
  });
}

// What SumDeltas must give, one field and one interval at a time.
uint64_t ScalarSum(const std::string& bytes, size_t stride, const Field& field) {
  const auto read = [&](size_t at) {
    uint64_t value = 0;
    std::memcpy(&value, &bytes[at + field.offset], field.bits == 64 ? 8 : 4);
    if (field.bits == 40)
      value |= uint64_t{static_cast<uint8_t>(bytes[at + field.high_byte])} << 32;
    return value;
  };
  uint64_t sum = 0;
  for (size_t at = stride; at < bytes.size(); at += stride) {
    sum += (read(at) - read(at - stride)) & (UINT64_MAX >> (64 - field.bits));
  }
  return sum;
}

TEST(Property, EveryInstructionSetAgreesWithPlainArithmetic) {
  std::mt19937 random(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    std::cout << "Trying " << hwy::TargetName(target) << "\n";
    for (const Generation& generation : kEveryLayout) {
      const auto device = DeviceNamed(generation.platform);
      const auto& layout = LayoutOf(*device.platform, device.units[generation.unit].kind);
      for (const size_t count : {1, 2, 7, 96, 300}) {
        // Bytes at the edges make for equal words, and for borrows that run through.
        const size_t stride = layout.bytes + 8;
        std::string bytes((count + 1) * stride, '\0');
        std::ranges::generate(bytes, [&] {
          return std::array<uint32_t, 4>{0, 0xff, 0x80,
                                         static_cast<uint32_t>(random())}[random() % 4];
        });
        const auto* data = reinterpret_cast<const std::byte*>(bytes.data());
        std::array<uint64_t, perfcore::kSlots> sums{};
        SumDeltas(layout, data, {data + stride, count, stride}, sums);
        for (const Field& field : FieldsOf(generation.format)) {
          ASSERT_EQ(sums[*layout.Slot(field.bank, field.index)], ScalarSum(bytes, stride, field))
              << hwy::TargetName(target) << " " << layout.name << " " << field.bank << field.index;
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace test
