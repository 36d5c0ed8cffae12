file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# An FMU links the solver with other factors, so these are a target of their own.
list(FILTER sources EXCLUDE REGEX "/src/linalg/klu\\.cpp$")

# The solver stands alone: it needs neither the readers nor the algebra, nor their libraries.
set(solver_files "/src/(dae|linalg|solver|fmu)/|/src/(base/(diagnostic|output_file|quadrature|spool|text)|units/format|\
expr/(curve|derivative|expr|functions|resolution|rewrite|surface|tape|value_trace))\\.cpp$")
# These are off every hot path, and optimising them fully would add half to the time of a build.
set(cold_files "/src/(api|convert|graphics|physics|symbolic|netlist/bondgraph|analysis/(graphs|steady))/|\
/(least_squares|chain|pose|start_pose|bodies|closures|cords|joints|reactions|skeleton|coupled_coils)\\.cpp$")
set(solver_sources ${sources})
set(cold_sources ${sources})
list(FILTER solver_sources INCLUDE REGEX "${solver_files}")
list(FILTER cold_sources INCLUDE REGEX "${cold_files}")
list(FILTER sources EXCLUDE REGEX "${solver_files}|${cold_files}")

add_library(galvo_solver OBJECT ${solver_sources})
add_library(galvo_klu OBJECT "${CMAKE_CURRENT_SOURCE_DIR}/linalg/klu.cpp")
add_library(galvo_cold OBJECT ${cold_sources})
add_library(galvo STATIC ${sources} $<TARGET_OBJECTS:galvo_solver> $<TARGET_OBJECTS:galvo_klu>
  $<TARGET_OBJECTS:galvo_cold>)
add_library(galvo::galvo ALIAS galvo)
target_include_directories(galvo PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

foreach(target galvo_solver galvo_klu galvo_cold galvo)
  galvo_configure(${target})
  # The inlining of the inner loops must not depend on their neighbours. The others bring in names
  # that clash.
  galvo_unite(${target} "/src/(linalg|solver/(integrate|events|start))/|/tape\\.cpp$|\
/(flint|graph|islands|signal_order|polynomial|rational|calculus|printer_calls|version|c_runner)\\.cpp$")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE . "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Boost::headers>
    $<BUILD_INTERFACE:Eigen3::Eigen> SUNDIALS::ida)
  # Eigen does only small or rare work here, and its vector code is slow to compile.
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_VECTORIZE)
  # A parent project that names no type of build should still get a fast solver.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    target_compile_options(${target} PRIVATE -O2 -DNDEBUG)
  endif()
  if(GALVO_FUZZ)
    # Only the readers guide the fuzzer, so that the same build runs the tests at a fair speed.
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link
      "-fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tools/fuzz/guided.txt")
  endif()
endforeach()
# An FMU can need no library but C's.
target_link_libraries(galvo_solver PRIVATE fmt::fmt-header-only)
galvo_precompile(galvo_solver)
target_link_libraries(galvo_klu PRIVATE galvo::klu)
foreach(target galvo_cold galvo)
  galvo_precompile(${target})
  target_link_libraries(${target} PRIVATE galvo::klu fmt::fmt pugixml::pugixml ICU::i18n ICU::uc
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_compile_options(galvo PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
set_source_files_properties(linalg/spectrum.cpp solver/integrate/radau_table.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
set_source_files_properties(linalg/dense.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
# At this level GCC cannot see that an optional has been checked.
target_compile_options(galvo_cold PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

file(GLOB netlists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/netlists/*.xml"
  "${PROJECT_SOURCE_DIR}/netlists/library/*.part.xml")
set(report "${CMAKE_CURRENT_SOURCE_DIR}/graphics/report")
galvo_find_uplot("${report}" uplot)
galvo_embed(galvo ${netlists} ${uplot} "${report}/report.css" "${report}/report.js"
  "${CMAKE_CURRENT_SOURCE_DIR}/convert/code/scheme.inc")
target_include_directories(galvo_cold SYSTEM PRIVATE "${GALVO_FLINT_INCLUDE_DIR}")
set_source_files_properties(symbolic/flint.cpp PROPERTIES
  COMPILE_DEFINITIONS GALVO_FLINT_FILE="${GALVO_FLINT_FILE}" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(api/version.cpp PROPERTIES
  COMPILE_DEFINITIONS GALVO_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
