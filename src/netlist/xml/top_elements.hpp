#pragma once

// The top level of an XML file as an editor sees it: with its places, and nothing included.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace galvo {

/// The attribute that says where a part is drawn. No parameter can have this name, and the reader
/// of netlists drops it, so it cannot change a model.
constexpr std::string_view place_key = "draw-at";

struct TopElement {
  std::string tag;                                             ///< In lower case, with '-'.
  std::map<std::string, std::string, std::less<>> attributes;  ///< By their keys in lower case.
  int line = 0;

  /// Empty if it is not given.
  [[nodiscard]] std::string operator[](std::string_view key) const;
};

/// The root, and then each element in it. None if the text is not well-formed XML.
[[nodiscard]] std::vector<TopElement> top_elements(std::string_view text);

}  // namespace galvo
