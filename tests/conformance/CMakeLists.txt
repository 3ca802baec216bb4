add_test_program(conformance_test conformance all_sets_test.cpp igt_test.cpp recordings_test.cpp)
target_link_libraries(conformance_test PRIVATE exporter raw_reports pugixml::pugixml)

# The system's headers are older than what we use, so these come from the kernel's source.
set(kernel "${CMAKE_CURRENT_BINARY_DIR}/kernel")
find_file(KERNEL_SOURCE linux-source-6.12.tar.xz PATHS /usr/src NO_DEFAULT_PATH)
add_custom_target(kernel_headers)
if(KERNEL_SOURCE)
  file(MAKE_DIRECTORY "${kernel}")
  add_custom_command(OUTPUT "${kernel}/uapi/drm/xe_drm.h"
    COMMAND tar --extract --touch --file "${KERNEL_SOURCE}" --directory "${kernel}"
      --strip-components 2 linux-source-6.12/include/uapi/drm linux-source-6.12/include/drm/intel
    DEPENDS "${KERNEL_SOURCE}")
  target_sources(kernel_headers PRIVATE "${kernel}/uapi/drm/xe_drm.h")
endif()

add_test_program(kernel_headers_test conformance kernel_headers_test.cpp)
target_include_directories(kernel_headers_test SYSTEM PRIVATE "${kernel}")
target_link_libraries(kernel_headers_test PRIVATE perfcore PkgConfig::libdrm)
add_dependencies(kernel_headers_test kernel_headers)
