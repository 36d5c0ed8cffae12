# The shared object that runs a model in an FMU. It is built once, and the library carries it.
add_library(galvo_fmu MODULE fmi2.cpp fmi3.cpp factors.cpp $<TARGET_OBJECTS:galvo_solver>)
galvo_configure(galvo_fmu)
galvo_unite(galvo_fmu "/?factors\\.cpp$")
target_include_directories(galvo_fmu PRIVATE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(galvo_fmu PRIVATE EIGEN_DONT_VECTORIZE)
target_compile_options(galvo_fmu PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
target_link_libraries(galvo_fmu PRIVATE Boost::headers Eigen3::Eigen fmt::fmt-header-only)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set(runtime "${CMAKE_CURRENT_BINARY_DIR}/runtime.so")
# The expression keeps a generator from adding a folder for each type of build.
set_target_properties(galvo_fmu PROPERTIES
  PREFIX "" OUTPUT_NAME runtime LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
  CXX_VISIBILITY_PRESET hidden LINK_DEPENDS "${exports}"
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH OFF)
target_link_options(galvo_fmu PRIVATE -static-libstdc++ -static-libgcc -s
  "LINKER:--version-script=${exports}" LINKER:--gc-sections LINKER:--as-needed)
# A sanitizer's own functions are in the program that loads it.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(galvo_fmu PRIVATE LINKER:--no-undefined)
endif()

file(GLOB licences CONFIGURE_DEPENDS licenses/*.txt)
set(files "${runtime}" "${PROJECT_SOURCE_DIR}/LICENSE" ${licences})
list(TRANSFORM licences REPLACE ".*/" "")
set(names runtime.so galvo.txt ${licences})

if(TARGET SUNDIALS::ida_static)
  target_link_libraries(galvo_fmu PRIVATE SUNDIALS::ida_static)
else()
  # conda-forge has only shared libraries, so each FMU carries them beside its own.
  target_link_libraries(galvo_fmu PRIVATE SUNDIALS::ida)
  set_target_properties(galvo_fmu PROPERTIES INSTALL_RPATH "$ORIGIN")
  foreach(library SUNDIALS::ida_shared SUNDIALS::core_shared)
    get_target_property(file ${library} LOCATION)
    list(APPEND files "${file}")
    list(APPEND names "$<TARGET_SONAME_FILE_NAME:${library}>")
  endforeach()
endif()

# The assembler reads the files. As text for the compiler, megabytes would take minutes.
set(inclusions "")
set(entries "")
foreach(file name IN ZIP_LISTS files names)
  string(MAKE_C_IDENTIFIER "galvo_fmu_${name}" label)
  string(APPEND inclusions "GALVO_INCLUDE(${label}, \"${file}\")\n")
  string(APPEND entries "      {\"${name}\", {${label}, ${label}_size}},\n")
endforeach()
set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
file(READ embedded.cpp.in text)
string(CONFIGURE "${text}" text @ONLY)
file(GENERATE OUTPUT "${source}" CONTENT "${text}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS embedded.cpp.in)
set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${files}")

add_library(galvo_fmu_files OBJECT "${source}")
galvo_configure(galvo_fmu_files)
add_dependencies(galvo_fmu_files galvo_fmu)
target_include_directories(galvo_fmu_files PRIVATE "${PROJECT_SOURCE_DIR}/src")
set_target_properties(galvo_fmu_files PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
# With link-time optimisation, the labels would not be seen.
target_compile_options(galvo_fmu_files PRIVATE -fno-lto)
target_sources(galvo PRIVATE $<TARGET_OBJECTS:galvo_fmu_files>)
