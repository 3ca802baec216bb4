#include <gmock/gmock.h>

#include <sstream>

#include "perfcore/error.h"
#include "perfcore/metrics/catalogue.h"
#include "perfcore/recording/reader.h"
#include "perfcore/recording/replay_device.h"
#include "perfcore/recording/writer.h"
#include "tests/support/raw_report.h"
#include "tests/support/scratch.h"

namespace test {
namespace {

using namespace perfcore;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

RecordingReader ReaderOf(const std::string& bytes) {
  return {std::make_unique<std::istringstream>(bytes), "my.record"};
}

std::string Sample(uint64_t time, uint32_t id = kTimer) {
  return Framed(1, RawReport(Format::kA32u40, time, id).bytes());
}

// Timestamps, and "R" and "B" for losses.
std::string Drain(Stream& stream) {
  std::string text;
  while (const auto record = stream.Next()) {
    if (record->kind != Record::Kind::kReports)
      text += record->kind == Record::Kind::kReportLoss ? "R " : "B ";
    for (size_t i = 0; i < record->reports.count; ++i) {
      uint32_t time = 0;
      std::memcpy(&time, record->reports[i] + 4, 4);
      text += std::to_string(time) + " ";
    }
  }
  return text;
}

TEST(RecordingReader, ReadsBothFlavoursAndSkipsRecordsItDoesNotKnow) {
  for (const bool xe : {false, true}) {
    auto reader = ReaderOf(RecordingHead{.xe = xe, .format = xe ? 4U : 10U}.bytes() + Sample(1) +
                           Framed(2) + Framed(77, "anything") + Sample(2) + Sample(3) + Framed(3));
    EXPECT_EQ(reader.header().device.driver, xe ? Driver::kXe : Driver::kI915);
    EXPECT_EQ(reader.header().device.gts.at(0).topology.EuCount(), 96);
    EXPECT_EQ(reader.header().set_name, "Core");
    EXPECT_EQ(Drain(reader), "1 R 2 3 B ");
    EXPECT_EQ(reader.cut_off_bytes(), 0);
  }
}

TEST(RecordingReader, TakesTheFormatThatIgtNamesForPonteVecchio) {
  auto reader =
      ReaderOf(RecordingHead{.xe = true, .device_id = 0x0bd5, .format = 4}.bytes() + Sample(1));
  EXPECT_EQ(Drain(reader), "1 ");
}

TEST(RecordingReader, LosesNothingAtTheEdgesOfItsBufferAndStopsAtACutOffTail) {
  std::string bytes = RecordingHead().bytes();
  std::string expected;
  for (int i = 0; i < 3000; ++i) {
    bytes += Sample(i);
    expected += std::to_string(i) + " ";
  }
  auto reader = ReaderOf(bytes + Sample(3000).substr(0, 100));
  EXPECT_EQ(Drain(reader), expected);
  EXPECT_EQ(reader.cut_off_bytes(), 100);
  EXPECT_EQ(reader.position(), bytes.size());
}

TEST(RecordingReader, ThePeriodIsTheUsualDistanceBetweenTimerReports) {
  const auto reader =
      ReaderOf(RecordingHead().bytes() + Sample(0) + Sample(3072) + Sample(3100, kSwitch) +
               Sample(4096) + Sample(4096) + Sample(4200, kSwitch) + Sample(5120));
  EXPECT_EQ(reader.header().period_ticks, 1024);
}

TEST(RecordingReader, NamesTheFileAndWhatIsWrongWithIt) {
  const std::string head = RecordingHead().bytes();
  for (const auto& [bytes, cause] : std::map<std::string, std::string>{
           {"", "the file is empty"},
           {"#!/bin/sh\necho hello\n", "not a file of i915-perf-recorder"},
           {head.substr(0, 100), "the header is damaged or cut off at byte 16"},
           {RecordingHead{.version = 2}.bytes(), "format version 2"},
           {RecordingHead{.timestamp_hz = 0}.bytes(), "no GPU has a timestamp clock of 0"},
           {RecordingHead{.device_id = 0x1234}.bytes(), "recorded on device 0x1234"},
           {RecordingHead{.format = 12}.bytes(), "report format 12"},
           {head + Sample(1) + std::string(64, '\0'), "damaged at byte 688"},
           {head + Framed(1, "too short"), "damaged at byte 424"}}) {
    const auto read = [&] {
      auto reader = ReaderOf(bytes);
      Drain(reader);
    };
    EXPECT_THAT(read, ThrowsMessage<FormatError>(HasSubstr("my.record: " + cause)));
  }
}

TEST(RecordingWriter, WritesTheBytesThatTheRecordersDo) {
  DeviceInfo device = DeviceNamed("tgl");
  device.device_id = 0x9a49;
  device.revision = 1;
  device.gts[0].min_frequency_hz = 100'000'000;
  const std::string report = RawReport(Format::kA32u40, 5).bytes();
  for (const bool xe : {false, true}) {
    const Scratch scratch;
    RecordingWriter writer(scratch.path("file"), *Catalogue(device, 0, {}).Default(),
                           xe ? Driver::kXe : Driver::kI915, {});
    writer.Add({.reports = {reinterpret_cast<const std::byte*>(report.data()), 1, 256}});
    writer.Add({Record::Kind::kBufferLoss});
    writer.Commit({7, 9});
    const RecordingHead head{.xe = xe, .format = xe ? 4U : 10U};
    EXPECT_EQ(ReadFile(scratch.path("file")),
              head.bytes() + Framed(xe ? 7 : 0x10003, Bytes(uint64_t{7}) + Bytes(uint64_t{9})) +
                  Sample(5) + Framed(3));
  }
}

TEST(RecordingWriter, LeavesTheFileAloneIfTheFlavourCannotHoldTheGpu) {
  const Scratch scratch({{"file", "precious"}});
  EXPECT_THROW(RecordingWriter(scratch.path("file"),
                               *Catalogue(DeviceNamed("skl"), 0, {}).Default(), Driver::kXe, {}),
               std::invalid_argument);
  EXPECT_EQ(ReadFile(scratch.path("file")), "precious");
}

TEST(ReplayDevice, GivesEachReportWhenItsTimeHasCome) {
  auto reader = ReaderOf(RecordingHead().bytes() + Sample(100) + Sample(19'300) + Sample(38'500) +
                         Sample(57'700));
  std::chrono::nanoseconds now = 5s;
  ReplayDevice device(reader, [&] { return now; });
  const auto stream = device.Open(*Catalogue(device.info(), 0, {}).Default(), {});
  EXPECT_EQ(Drain(*stream), "100 ");
  now += 2500us;
  EXPECT_EQ(Drain(*stream), "19300 38500 ");
  EXPECT_FALSE(stream->ended());
  now += 1ms;
  EXPECT_EQ(Drain(*stream), "57700 ");
  EXPECT_TRUE(stream->ended());
}

}  // namespace
}  // namespace test
