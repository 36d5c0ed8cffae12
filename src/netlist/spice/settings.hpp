#pragma once

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

/// The `NAME=VALUE`s of a card or a model. Each must be asked for, so that none is lost in silence.
/// A `key` is a list of a setting's spellings. Everything here throws `ParseError`.
class Settings {
 public:
  explicit Settings(Writer& writer) : writer_(writer) {}
  /// The rest of a card.
  Settings(Cursor& card, Writer& writer) : writer_(writer) { read(card); }
  /// The `.model` of that name, whose type must be one of `types`.
  Settings(Excerpt model, std::string_view types, Writer& writer);

  /// Adds the next one on the card.
  void read_one(Cursor& card);

  [[nodiscard]] bool has(std::string_view key) const;
  /// Whether a sweep or a sensitivity names it.
  [[nodiscard]] bool is_varied(std::string_view key) const;
  /// As it was written.
  std::optional<Excerpt> text(std::string_view key);
  std::optional<Term> find(std::string_view key, const Bindings& bound = {});
  Term get(std::string_view key, const Term& usual);
  void ignore(std::string_view key) { text(key); }
  /// Accepts each of these if it has this value, at which it does nothing.
  void ignore_at(std::string_view key, double value);
  /// The temperature of a part that has these settings and that model.
  Term temperature(Settings& model);
  /// The temperature at which a model's values hold.
  Term nominal_temperature();

  /// Refuses whatever has not been asked for, unless it is a rating or a label.
  void finish();

  Excerpt type;  ///< Of a model.

 private:
  /// The name of the model, or else of the part.
  [[nodiscard]] Excerpt owner() const;
  std::optional<Term> as_written(std::string_view key, const Bindings& bound);
  /// Whether a sweep gives it its value.
  [[nodiscard]] bool is_swept(std::string_view key) const;
  std::optional<Term> vary(std::string_view key, const std::optional<Term>& given);
  void read(Cursor& card);
  void read_model(Excerpt name, std::size_t depth);

  struct Entry {
    Setting setting;
    bool used = false;
    bool global = false;  // whether it is in a model outside all subcircuits
  };
  Writer& writer_;
  Excerpt model_;
  bool local_ = false;  // whether the model is in a subcircuit
  std::vector<Entry> entries_;
};

}  // namespace galvo::spice
