# The compiler settings of every target in this project.
function(galvo_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # Wide arithmetic needs every product rounded on its own, hence no contraction.
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wold-style-cast
    -Wno-missing-field-initializers
    # GCC 12 warns, wrongly, of overlap in std::string's own concatenation.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${GALVO_WERROR}>:-Werror>)
endfunction()
