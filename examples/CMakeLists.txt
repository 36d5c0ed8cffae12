file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  galvo_configure(${name})
  target_link_libraries(${name} PRIVATE galvo::galvo)
  add_test(NAME Examples.${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endforeach()

# The overshoot is exp(-pi z / sqrt(1 - z^2)), with z = (chi + Phi0^2 / R) / (2 sqrt(J kappa)).
set_tests_properties(Examples.meter_overshoot PROPERTIES
  PASS_REGULAR_EXPRESSION "2k: 0\\.94.*10k: 25\\.1 .*100k: 36\\.3 ")
