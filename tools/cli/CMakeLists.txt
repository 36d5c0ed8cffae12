file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(galvo_cli ${sources})
galvo_configure(galvo_cli)
set_target_properties(galvo_cli PROPERTIES
  OUTPUT_NAME galvo RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(galvo_cli PRIVATE galvo::galvo CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
