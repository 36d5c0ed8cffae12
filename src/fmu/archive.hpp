// Turns values into bytes and back. A type has one function for both directions,
// `void serialise(Archive&, Type&)`, which names its fields in a structured binding. So a field
// that is added to the type and not to that function does not compile.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "expr/curve.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in them
/// Defines `serialise` for a type whose fields are all kept.
#define GALVO_FIELDS(Type, ...)                        \
  void serialise(Archive& archive, Type& serialised) { \
    auto& [__VA_ARGS__] = serialised;                  \
    archive(__VA_ARGS__);                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace galvo {

/// A value's real numbers, apart from all the rest of it.
struct Record {
  std::string structure;
  std::vector<DoubleDouble> numbers;
};

/// Only the build of galvo that wrote them can read them.
[[nodiscard]] std::string to_bytes(const Record& record);
/// @throws InputError if they have been changed.
[[nodiscard]] Record from_bytes(std::string_view bytes);
/// The FNV-1a hash.
[[nodiscard]] std::uint64_t checksum(std::string_view bytes);

class Archive {
 public:
  [[nodiscard]] static Archive writing(Record& record) { return {record, &record}; }
  [[nodiscard]] static Archive reading(const Record& record) { return {record, nullptr}; }

  [[nodiscard]] bool reads() const { return target_ == nullptr; }

  /// @throws InputError if the record ends too soon.
  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }
  /// Writes values that are constant.
  template <class... Values>
  void write(const Values&... values) {
    (visit(const_cast<Values&>(values)), ...);
  }
  /// Keeps a value that has no padding as a part of the structure.
  template <class Value>
  void raw(Value& value) {
    bytes(&value, sizeof value);
  }
  /// A container, with `item` for each element. Elements that are there already are read into.
  template <class Items, class Item>
  void each(Items& items, const Item& item) {
    items.resize(count(items.size()));
    for (auto& element : items) item(element);
  }

  const Curves* curves = nullptr;  ///< Those that the tapes which are read look up.

 private:
  Archive(const Record& source, Record* target) : source_(source), target_(target) {}

  void bytes(void* data, std::size_t size);
  [[nodiscard]] std::size_t count(std::size_t present);
  void visit(double& number);
  void visit(DoubleDouble& number);
  void visit(std::string& text);

  template <class Value>
  void visit(Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      raw(value);
    } else {
      serialise(*this, value);
    }
  }
  template <class Value>
  void visit(std::vector<Value>& values) {
    each(values, [this](Value& value) { visit(value); });
  }
  template <class Value, std::size_t Size>
  void visit(std::array<Value, Size>& values) {
    for (Value& value : values) visit(value);
  }
  template <class First, class Second>
  void visit(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class Key, class Value>
  void visit(std::map<Key, Value>& map) {
    std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
    visit(entries);
    if (reads()) map = {entries.begin(), entries.end()};
  }
  template <class Value>
  void visit(std::optional<Value>& optional) {
    if (count(optional ? 1 : 0) == 0) return optional.reset();
    visit(optional ? *optional : optional.emplace());
  }
  template <class Value>
  void visit(std::shared_ptr<const Value>& pointer) {
    if (count(pointer ? 1 : 0) == 0) return;
    if (reads()) pointer = std::make_shared<Value>();
    visit(const_cast<Value&>(*pointer));
  }

  const Record& source_;
  Record* target_;
  std::size_t next_byte_ = 0;
  std::size_t next_number_ = 0;
};

}  // namespace galvo
