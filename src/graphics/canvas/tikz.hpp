#pragma once

#include "graphics/canvas/picture.hpp"

namespace galvo::picture {

/// Text that stays text, with the signs that numbers and units are lettered in.
[[nodiscard]] std::string tikz_text(std::string_view text);

/// A `tikzpicture` that needs no library.
[[nodiscard]] std::string write_tikz(const Picture& picture);

/// A `circuitikz`, with its own symbols for the parts that have one there.
[[nodiscard]] std::string write_circuitikz(const Picture& picture);

}  // namespace galvo::picture
