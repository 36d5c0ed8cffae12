#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "convert/tags.hpp"

namespace galvo::conversion {

struct Written {
  std::string text;
  std::string witnesses;  ///< A probe for each of the generalised network's witnesses.
  std::string report;

  /// The file with those probes.
  [[nodiscard]] std::string witnessed() const {
    return std::string(text).insert(text.rfind("</"), witnesses);
  }
};

/// An XML file that is being put together, whose formulas carry the units that make them right.
class SourceText {
 public:
  struct Item {
    std::string tag;
    std::string comment;
    std::vector<std::pair<std::string, std::string>> attributes;
  };

  explicit SourceText(GeneralisedNetwork& generalised) : generalised_(generalised) {}

  /// Says how a symbol of the generalised network is written. All must be named before a formula
  /// is.
  static void name(Sym symbol, std::string code, std::string_view unit);
  /// Names the energies, which a netlist and a bond graph write alike.
  void name_energies() const;

  /// In the netlist language. `variable` stands for the dummy.
  [[nodiscard]] std::string formula(Sym e, const std::optional<Dimension>& dimension,
                                    const Quantity& variable = {});

  Item& add(std::string tag, std::string comment = {});

  /// Gives the last item these attributes of an element.
  void put(const Element& element, const std::vector<Attribute>& attributes);

  /// The whole file: the parameters that were used, the items, the run and the probes.
  [[nodiscard]] Written finish(const char* root, const std::string& title,
                               const std::vector<std::pair<Sym, std::string>>& scales);

 private:
  struct Fitted {
    Sym e;
    std::optional<Dimension> dimension;
  };
  Fitted fit(Sym e, std::optional<Dimension> wanted);
  Fitted fit_term(Sym term, const std::optional<Dimension>& wanted);
  Fitted fit_call(Sym e);
  std::optional<Dimension> dimension_of_symbol(Sym e);
  Fitted fit_alike(std::vector<Sym>& terms, std::optional<Dimension> wanted);
  [[nodiscard]] std::string literal(const symbolic::Rational& size, const std::string& unit,
                                    bool alone) const;
  [[nodiscard]] std::string with_unit(const symbolic::Rational& size, const std::string& unit,
                                      bool alone) const;
  void add_named();
  void add_run();
  void add_band();

  GeneralisedNetwork& generalised_;
  std::set<std::string> tables_;  // that the formulas call
  std::deque<Item> items_;
  std::vector<Sym> used_;
  std::unordered_map<Sym, std::pair<std::optional<Dimension>, std::string>, symbolic::Hash>
      written_;
  std::unordered_map<std::string, std::optional<Dimension>> of_signals_;
  std::set<std::string, std::less<>> names_;  // of the symbols that are spelt like a unit
  std::size_t seen_ = 0;                      // how many symbols have been looked at for those
  bool lone_number_ = false;                  // whether that is all of the current formula
};

}  // namespace galvo::conversion
