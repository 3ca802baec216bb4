add_test_program(commands_test threaded flags_test.cpp report_test.cpp simulated_test.cpp)
target_link_libraries(commands_test PRIVATE raw_reports nlohmann_json::nlohmann_json)

add_test(NAME SetUp.DownloadsDefinitions COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/download_test"
  "$<TARGET_FILE:intel-oa-exporter>")
# A sanitized library would need its sanitizer in the consumer too.
if(NOT SANITIZE)
  add_test(NAME SetUp.InstallsTheProgramAndThePackage
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install_test" "${PROJECT_BINARY_DIR}")
endif()
