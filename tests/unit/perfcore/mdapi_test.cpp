#include "perfcore/accumulation/mdapi.h"

#include <gtest/gtest.h>

#include "perfcore/metrics/catalogue.h"
#include "tests/support/raw_report.h"

namespace test {
namespace {

using namespace perfcore;

class Mdapi : public testing::Test {
 protected:
  // Two seconds, in which slot N gained 1000 + N.
  size_t Write(const char* platform, const MdapiDetails& details, size_t room = 1000) {
    const auto set = ParseMetricSets(SetXml(""), "", DeviceNamed(platform), 0).at(0);
    Share share{.intervals = 77,
                .first_timestamp = set->unit->timestamp_hz,
                .first_report_id = 30U << 25 | 60,
                .last_report_id = 1U << 9 | 66};
    for (size_t slot = 0; slot < kSlots; ++slot) share.deltas[slot] = 1000 + slot;
    share.deltas[kTicksSlot] = 2 * set->unit->timestamp_hz;
    Result result;
    result.Add(share);
    return WriteMdapi(*set, result, details, std::span(buffer_).first(room));
  }

  uint64_t At(size_t offset, size_t bytes = 8) const {
    uint64_t value = 0;
    std::memcpy(&value, &buffer_[offset], bytes);
    return value;
  }

  std::vector<std::byte> buffer_{1000, std::byte{0xaa}};
};

TEST_F(Mdapi, Gen9ToGen12) {
  EXPECT_EQ(Write("tgl", {.marker = 0x1122334455667788, .context = 0x1a0, .lost_data = true}), 672);
  EXPECT_EQ(At(0), 2'000'000'000);
  EXPECT_EQ(At(8), 1003);
  EXPECT_EQ(At(16), 1004);
  EXPECT_EQ(At(296), 1039);
  EXPECT_EQ(At(304), 1048);
  EXPECT_EQ(At(424), 1063);
  EXPECT_EQ(At(432), 1'000'000'000);
  EXPECT_EQ(At(460, 4), 1);
  EXPECT_EQ(At(464), 0x1122334455667788);
  EXPECT_EQ(At(472), 0);
  EXPECT_EQ(At(480), 1'316'666'666);  // the mean of 30 and 128 steps of 16.667 MHz
  EXPECT_NEAR(At(488), 1'050'000'000, 1);
  EXPECT_EQ(At(516, 4), 1);
  EXPECT_EQ(At(520), 501);
  EXPECT_EQ(At(528, 4), 0x1a0);
  EXPECT_EQ(At(532, 4), 77);
  EXPECT_EQ(At(664), 0);
  EXPECT_EQ(At(672, 1), 0xaa);
}

TEST_F(Mdapi, Gen8) {
  EXPECT_EQ(Write("bdw", {.marker = 9}, 536), 536);
  EXPECT_EQ(At(464), 9);
}

TEST_F(Mdapi, Haswell) {
  EXPECT_EQ(Write("hsw", {}), 536);
  EXPECT_EQ(At(0), 2'000'000'000);
  EXPECT_EQ(At(8), 1003);
  EXPECT_EQ(At(360), 1047);
  EXPECT_EQ(At(368), 1048);
  EXPECT_EQ(At(532, 4), 77);
}

TEST_F(Mdapi, Xe2) {
  EXPECT_EQ(Write("bmg", {.marker = 9, .context = 0x180}), 880);
  EXPECT_EQ(At(8), 1003);
  EXPECT_EQ(At(16), 1004);
  EXPECT_EQ(At(520), 1067);
  EXPECT_EQ(At(656), 1'000'000'000);
  EXPECT_EQ(At(688), 9);
  EXPECT_EQ(At(728), 501);
  EXPECT_EQ(At(736, 4), 0x180);
  EXPECT_EQ(At(740, 4), 77);
}

TEST_F(Mdapi, WhatCannotBeWrittenLeavesTheBufferAlone) {
  const auto before = buffer_;
  EXPECT_THROW(Write("tgl", {}, 671), std::invalid_argument);
  EXPECT_THROW(Write("hsw", {.marker = 1}), std::invalid_argument);
  EXPECT_THROW(Write("dg2", {}), std::invalid_argument);
  EXPECT_THROW(Write("mtl", {}), std::invalid_argument);
  EXPECT_EQ(buffer_, before);
}

}  // namespace
}  // namespace test
