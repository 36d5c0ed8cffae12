find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(galvo_commands OBJECT ${sources})
galvo_configure(galvo_commands)
galvo_precompile(galvo_commands)
# These include CLI11, which is slow to compile, so they are one unit.
file(GLOB parsers grammar*.cpp program.cpp)
galvo_unite(galvo_commands "/(grammar[a-z_]*|program)\\.cpp$")
set_source_files_properties(${parsers} PROPERTIES UNITY_GROUP UnifiedSource_cli11)
# Nothing here is hot, and its libraries are slow to optimise.
target_compile_options(galvo_commands PRIVATE -O1)
target_link_libraries(galvo_commands PUBLIC galvo::galvo fmt::fmt
  PRIVATE galvo_workbench CLI11::CLI11 nlohmann_json::nlohmann_json)

function(galvo_add_program target name source)
  add_executable(${target} ${source})
  galvo_configure(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(${target} PRIVATE galvo_commands ${ARGN})
endfunction()

galvo_add_program(galvo_cli galvo main.cpp)

if(GALVO_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  galvo_add_program(galvo_mpi galvo-mpi mpi_main.cpp MPI::MPI_CXX)
endif()
