file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  galvo_configure(${name})
  target_link_libraries(${name} PRIVATE galvo::galvo)
  add_test(NAME Examples.${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endforeach()

# (pi * zeta / sqrt(1 - zeta^2) gives the overshoot; see the example.)
set_tests_properties(Examples.meter_overshoot PROPERTIES
  PASS_REGULAR_EXPRESSION "2k: 0\\.9.*10k: 26\\.[0-9].*100k: ")
