#pragma once

#include <string_view>
#include <vector>

namespace galvo::bonds {

/// What a tag of a bond graph may have. The reader, the help and the XSD all follow it.
struct ElementRule {
  struct Key {
    std::string_view name;
    std::string_view summary;
    bool required = false;
  };
  std::string_view tag;
  std::string_view summary;
  std::vector<Key> keys;

  /// Whether its tag may also be written with an M, for modulated, before it.
  [[nodiscard]] bool is_modulable() const { return tag.size() == 2; }
};

[[nodiscard]] const std::vector<ElementRule>& element_rules();

}  // namespace galvo::bonds
