#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "convert/spice/sheet.hpp"
#include "model/network.hpp"

namespace galvo::conversion {

/// Folds the cards of a flat deck back into the model's subcircuits.
///
/// A card stands in the instance that its part is in, unless something outside reads its current.
/// A node or a parameter lives in the innermost instance that holds all its uses, and is passed
/// down from there. Instances whose cards come out the same share one definition.
class Hierarchy {
 public:
  struct Parameter {
    std::string written;  ///< Its name in the cards.
    std::string name;     ///< In the model.
    double value = 0;
  };

  /// `nodes` has the name of each of the network's. Those that are `outermost` stay at the top, and
  /// the name of each definition begins with `prefix`.
  Hierarchy(const Network& network, const std::vector<std::string>& nodes, Sheet::Cards cards,
            const Sheet::Cards& models, const std::vector<Parameter>& parameters,
            const std::vector<std::string>& outermost, Sheet& sheet, std::string prefix);

  /// The cards at the top, with the models that they use.
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] const std::string& definitions() const { return definitions_; }
  /// NAME=VALUE of each parameter at the top that is used.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return top_parameters_; }
  /// What the top calls a node: "X1.mid".
  [[nodiscard]] std::string path(const std::string& node) const;

 private:
  using Place = std::size_t;  // of an instance; the top is 0
  struct Instance {
    std::string name;
    std::string subcircuit;
    Place parent = 0;
    std::vector<std::pair<std::string, std::string>> ports;  // each with its node in the cards
    std::vector<std::size_t> cards;
    std::vector<Place> children;
    std::vector<std::string> pins;
    std::vector<std::string> parameters;
    std::string card;                          // its own, as its parent calls it
    std::map<std::string, std::string> nodes;  // the local names
  };
  class Scope;

  void find_instances(const Network& network, const std::vector<std::string>& nodes);
  [[nodiscard]] Place common(Place a, Place b) const;
  void place_cards();
  void find_homes(const std::vector<std::string>& outermost);
  [[nodiscard]] std::string lines(Place place, Scope& scope);
  [[nodiscard]] std::string call(Place place, Scope& outer);

  Sheet& sheet_;
  std::string prefix_;
  Sheet::Cards cards_;
  std::map<std::string, std::string> models_;  // what follows each one's name
  std::map<std::string, Parameter> parameters_;
  std::vector<Instance> instances_;
  std::vector<Place> places_;  // of each part, and then of each card
  std::map<std::string, Place> node_homes_;
  std::map<std::string, Place> parameter_homes_;
  std::map<std::string, std::string> known_;  // the name of each definition, by its text
  std::string definitions_;
  std::string body_;
  std::vector<std::string> top_parameters_;
};

}  // namespace galvo::conversion
