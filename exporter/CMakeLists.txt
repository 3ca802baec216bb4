find_package(civetweb REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(utf8cpp REQUIRED)
find_package(ZLIB REQUIRED)
# Its CMake package would ask for curl, which only pushing needs.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  OUTPUT_VARIABLE REVISION OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT REVISION)
  set(REVISION unknown)
endif()
configure_file(version.cpp.in version.cpp @ONLY)

# Everything but main, so that tests can link it.
add_library(exporter STATIC
  "${CMAKE_CURRENT_BINARY_DIR}/version.cpp"
  cli/command_line.cpp
  cli/flags.cpp
  cli/values.cpp
  collectors/client_ledger.cpp
  collectors/device.cpp
  collectors/engines.cpp
  collectors/oa_window.cpp
  collectors/workloads/attribution.cpp
  collectors/workloads/chargeback.cpp
  collectors/workloads/workloads.cpp
  commands/check.cpp
  commands/choose_gpus.cpp
  commands/control_commands.cpp
  commands/examination.cpp
  commands/list.cpp
  commands/record.cpp
  commands/recording_totals.cpp
  commands/report.cpp
  commands/serve.cpp
  commands/terminal.cpp
  control/client.cpp
  control/handler.cpp
  control/protocol.cpp
  control/server.cpp
  fleet/fleet.cpp
  fleet/gpu_watch.cpp
  fleet/idle_watch.cpp
  fleet/pauses.cpp
  logging/log.cpp
  machine/demo/demo_gpu.cpp
  machine/demo/demo_machine.cpp
  machine/live/gt_files.cpp
  machine/live/hwmon.cpp
  machine/live/live_gpu.cpp
  machine/live/live_machine.cpp
  machine/live/pmu.cpp
  machine/procfs/cgroup.cpp
  machine/procfs/client_scanner.cpp
  machine/procfs/descriptors.cpp
  machine/procfs/fdinfo.cpp
  machine/procfs/process_list.cpp
  machine/procfs/workload_namer.cpp
  machine/readings.cpp
  machine/replay_machine.cpp
  metrics/device_series.cpp
  metrics/exposition.cpp
  metrics/families.cpp
  metrics/names.cpp
  metrics/oa_series.cpp
  metrics/process_series.cpp
  metrics/workload_series.cpp
  sampler/context_table.cpp
  sampler/counter_names.cpp
  sampler/drain.cpp
  sampler/exported_set.cpp
  sampler/gpu_sampler.cpp
  sampler/plan.cpp
  sampler/set_choice.cpp
  sampler/set_totals.cpp
  sampler/status.cpp
  sampler/unit_sampler.cpp
  text/outside_text.cpp
  text/phrases.cpp
  timing/scheduler.cpp
  timing/stop_signal.cpp
  web/gzip.cpp
  web/http_server.cpp
  web/plot.cpp
  web/routes.cpp
  web/status_page.cpp)
target_link_libraries(exporter
  PUBLIC perfcore fmt::fmt nlohmann_json::nlohmann_json PkgConfig::prometheus Threads::Threads
  PRIVATE civetweb::civetweb-cpp CLI11::CLI11 spdlog::spdlog utf8cpp ZLIB::ZLIB)

set(definitions "${CMAKE_INSTALL_DATADIR}/intel-oa-exporter/metric-sets")
file(RELATIVE_PATH data_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
set_property(SOURCE cli/flags.cpp PROPERTY COMPILE_DEFINITIONS
  METRIC_SETS_FROM_BINDIR="${data_from_bin}/intel-oa-exporter/metric-sets")

add_executable(intel-oa-exporter main.cpp)
target_link_libraries(intel-oa-exporter PRIVATE exporter)
set_target_properties(intel-oa-exporter PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

install(TARGETS intel-oa-exporter COMPONENT runtime)
install(DIRECTORY "${METRIC_SETS_DIR}/" DESTINATION "${definitions}" OPTIONAL COMPONENT runtime)
