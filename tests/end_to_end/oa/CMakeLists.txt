add_test_program(oa_test threaded
  check_test.cpp
  counting_test.cpp
  known_load.cpp
  own_sets.cpp
  pause_test.cpp
  record_test.cpp
  recovery_test.cpp
  server_test.cpp
  sets_test.cpp
  startup_test.cpp)
