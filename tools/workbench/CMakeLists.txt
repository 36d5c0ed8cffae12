file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/no_page\\.cpp$")
add_library(galvo_workbench STATIC ${sources})
galvo_configure(galvo_workbench)
galvo_unite(galvo_workbench "/http\\.cpp$")
target_compile_options(galvo_workbench PRIVATE -O1)
target_include_directories(galvo_workbench PRIVATE .)
target_link_libraries(galvo_workbench PRIVATE galvo::galvo Boost::headers fmt::fmt
  nlohmann_json::nlohmann_json)

# The page is built in a copy of its folder, so that node_modules stays out of the source tree.
set(page "${CMAKE_CURRENT_SOURCE_DIR}/page")
set(work "${PROJECT_BINARY_DIR}/page")
find_program(GALVO_NODE node)
find_program(GALVO_NPM npm)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}/package-lock.json")
if(GALVO_NODE AND GALVO_NPM AND "${page}/package-lock.json" IS_NEWER_THAN "${work}/installed")
  file(REMOVE "${work}/installed")
  file(COPY "${page}/package.json" "${page}/package-lock.json" DESTINATION "${work}")
  execute_process(COMMAND "${GALVO_NPM}" ci --ignore-scripts --no-audit --no-fund
    WORKING_DIRECTORY "${work}" RESULT_VARIABLE failed OUTPUT_QUIET TIMEOUT 600)
  if(NOT failed)
    file(TOUCH "${work}/installed")
  endif()
endif()
if(NOT GALVO_NODE OR NOT EXISTS "${work}/installed")
  message(WARNING "Without Node.js 18 and the packages that npm installs, 'galvo serve' has no page.")
  target_sources(galvo_workbench PRIVATE no_page.cpp)
  return()
endif()

set(report_script "${PROJECT_SOURCE_DIR}/src/graphics/report/report.js")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS "${page}/*")
add_custom_command(OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf src
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${page}" .
  COMMAND "${CMAKE_COMMAND}" -E copy "${report_script}" src
  COMMAND "${GALVO_NODE}" node_modules/vite/bin/vite.js build
  COMMAND "${GALVO_NODE}" embed.js "${embedded}"
  DEPENDS ${page_sources} "${report_script}"
  WORKING_DIRECTORY "${work}" COMMENT "Building the workbench's page" VERBATIM)
add_custom_target(galvo_page DEPENDS "${embedded}")
target_sources(galvo_workbench PRIVATE "${embedded}")
add_dependencies(galvo_workbench galvo_page)
