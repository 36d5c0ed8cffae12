find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB solver_sources CONFIGURE_DEPENDS linalg/*.cpp solver/*.cpp)
list(REMOVE_ITEM sources ${solver_sources})

# These link nothing but the solver, and so also show that it stands alone.
add_executable(galvo_solver_tests ${solver_sources})
galvo_configure(galvo_solver_tests)
galvo_unite(galvo_solver_tests "^$")
target_include_directories(galvo_solver_tests PRIVATE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(galvo_solver_tests PRIVATE galvo_solver galvo_klu Boost::headers Eigen3::Eigen
  fmt::fmt GTest::gmock_main)
target_compile_options(galvo_solver_tests PRIVATE -O0)
gtest_discover_tests(galvo_solver_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

add_executable(galvo_tests ${sources})
galvo_configure(galvo_tests)
target_include_directories(galvo_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(galvo_tests PRIVATE galvo::galvo Boost::headers fmt::fmt
  nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_definitions(galvo_tests PRIVATE
  GALVO_ROOT="${PROJECT_SOURCE_DIR}" GALVO_PROGRAM="$<TARGET_FILE:galvo_cli>")
add_dependencies(galvo_tests galvo_cli)
if(GALVO_MPI)
  add_dependencies(galvo_tests galvo_mpi)
endif()

# Optimising the tests' own code takes far longer than running it. The reference solvers are
# the exception.
target_compile_options(galvo_tests PRIVATE -O0)
galvo_precompile(galvo_tests <gmock/gmock.h> <gtest/gtest.h>)
galvo_unite(galvo_tests "/(reference|(machine|crowd|converter)_solver)\\.cpp$")
set_source_files_properties(support/reference.cpp support/machine_solver.cpp
  support/crowd_solver.cpp support/converter_solver.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

gtest_discover_tests(galvo_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

if(GALVO_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME Python COMMAND Python::Interpreter -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/python")
  set_tests_properties(Python PROPERTIES TIMEOUT 600 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/site;MPLBACKEND=agg;GALVO=$<TARGET_FILE:galvo_cli>")
endif()

if(TARGET galvo_page)
  add_test(NAME Workbench COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/workbench/run"
    "${PROJECT_BINARY_DIR}/page" "$<TARGET_FILE:galvo_cli>" all.test.js)
  set_tests_properties(Workbench PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77)
endif()

if(GALVO_INSTALL)
  add_test(NAME Install.FindPackage COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/try"
    "${PROJECT_BINARY_DIR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
    "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}" "-DSUNDIALS_DIR=${SUNDIALS_DIR}")
endif()
