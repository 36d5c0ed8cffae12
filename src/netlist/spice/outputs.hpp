#pragma once

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

/// One item of an output card or a measure.
struct Output {
  Term value;
  std::string view;  ///< The column of a frequency response that it asks for, if any.
};
/// @throws ParseError if it is nothing that a probe can read.
[[nodiscard]] Output read_output(Excerpt item, bool of_phasors, Writer& writer);
/// The next such item of a card.
[[nodiscard]] Excerpt take_output(Cursor& card);

/// Makes probes of what `.print`, `.plot`, `.probe` and `.save` list.
class Outputs {
 public:
  explicit Outputs(Writer& writer) : writer_(writer) {}

  /// What is no probe draws a warning, as it cannot change the result. @throws ParseError
  void read(Cursor& card);
  /// The same for a line of `.control`, which follows this analysis.
  void read_script(Cursor& line, std::string_view analysis);

  /// Those for one analysis, as `<analysis>` lists them.
  [[nodiscard]] std::string list(std::string_view analysis) const;
  /// The columns of a frequency response that were asked for, or nothing.
  [[nodiscard]] const std::string& columns() const { return columns_; }

 private:
  struct Listed {
    std::string analysis;  // empty for all
    std::string label;
    std::string value;
  };

  void read_items(Cursor& card, const std::string& analysis, bool in_script);
  void add(Excerpt item, std::string label, const std::string& analysis, bool in_script);

  Writer& writer_;
  NameTable written_{NameOrder{true}};
  std::vector<Listed> listed_;
  std::string columns_;
};

/// Whether each node and part that a formula reads is on one of the deck's own cards, or lies in
/// an instance that is.
[[nodiscard]] bool reads_known_names(const Term& formula, const Writer& writer);

}  // namespace galvo::spice
