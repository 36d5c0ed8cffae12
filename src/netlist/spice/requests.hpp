#pragma once

#include "netlist/spice/analyses.hpp"
#include "netlist/spice/outputs.hpp"

namespace galvo::spice {

/// What a deck asks to be shown: its outputs, its analyses and its measures, on cards or in
/// `.control`. None can change the circuit, so one that is not understood draws only a warning.
class DeckRequests {
 public:
  explicit DeckRequests(Writer& writer) : measures(writer), writer_(writer), outputs_(writer) {}

  /// Whether it is one of the cards that this reads.
  [[nodiscard]] static bool reads(Excerpt card);

  /// It must come after the steps, and before any part or output is read.
  void read_sampling();
  void read_outputs();
  /// The columns of a frequency response that were asked for, or nothing.
  [[nodiscard]] const std::string& columns() const { return outputs_.columns(); }
  /// Lists one of the four analyses whose settings have elements of their own.
  void add(std::string_view kind, Excerpt keyword, const std::string& setting = {});
  /// Lists an analysis or a measure that will not be run.
  void add_unrun(Excerpt keyword);
  /// The same, with a warning.
  void leave_out(Excerpt keyword, const ParseError& mistake);
  /// Writes the other analyses, and the measures.
  void finish();

  Measures measures;

 private:
  void read(Excerpt text, std::string_view usual);

  Writer& writer_;
  Outputs outputs_;
  std::vector<Excerpt> sampled_outputs_;
  std::string first_kind_;
};

}  // namespace galvo::spice
