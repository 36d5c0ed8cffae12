#pragma once

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

/// A `.data` card, which `.step`, `.dc` or `.ac` goes through row by row. Everything here throws
/// `ParseError`.
class DataTable {
 public:
  /// The one that the next word names.
  DataTable(Cursor& card, Writer& writer);

  /// Whether `DATA=` comes next, which this takes.
  [[nodiscard]] static bool take_keyword(Cursor& card);

  [[nodiscard]] std::size_t width() const { return headings_.size(); }
  /// The headings and then the values, as they are written.
  [[nodiscard]] Cursor text() const { return Cursor(text_); }
  /// Makes what each column names follow the number of the row. A column of frequencies names
  /// nothing.
  void drive() const;
  /// The `<vary>` of that number.
  [[nodiscard]] Element axis() const;
  /// Those of `.ac`: the whole of a lone column, or else that of the present row.
  [[nodiscard]] Term frequencies() const;

 private:
  [[nodiscard]] Term row_number() const;
  [[nodiscard]] Term cell(std::size_t column) const;

  Writer& writer_;
  Excerpt name_;
  Excerpt text_;
  std::vector<Excerpt> headings_;
  std::vector<Term> cells_;  // row by row
};

/// Lets each table of several columns that a card goes through drive the deck, and reports what is
/// wrong with that. It must come before any parameter is read.
void drive_by_tables(Writer& writer);

}  // namespace galvo::spice
