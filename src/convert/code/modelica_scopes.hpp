#pragma once

#include <deque>
#include <map>

#include "convert/code/code_text.hpp"
#include "convert/code/flat_model.hpp"
#include "convert/code/modelica_library.hpp"

namespace galvo::conversion::code {

/// A class that is being written: the whole model, an instance of a subcircuit, or a part.
struct Scope {
  std::size_t parent = 0;
  std::string prefix;  ///< Of the names inside it: "S1.".
  std::string name;    ///< Of its instance.
  std::string stem;    ///< Of the name of its class.
  std::string summary;
  PartId part = absent;
  const StandardPart* standard = nullptr;
  Identifiers names{Language::Modelica};
  std::vector<std::size_t> children;
  std::vector<std::pair<std::string, std::string>> ports;  ///< As `Outline::Instance` has them.

  /// The connectors on each node: its own and its children's. Ground has a list for each domain.
  std::map<std::pair<NodeId, Domain>, std::vector<std::string>> ends;
  std::map<std::uint32_t, std::string> locals;  ///< What it calls the nodes of expressions.
  std::vector<std::pair<Domain, std::string>> connectors;
  std::vector<std::string> parameters;
  std::vector<std::string> variables;
  std::vector<std::string> hidden;
  std::vector<std::string> equations;
  std::vector<std::string> modifiers;  ///< Of its instance, as its parent writes them.
};

/// The tree of scopes, with the names of everything in it.
///
/// A scope reads what is inside it by a dotted name. Anything else becomes a parameter or an input
/// of its class, which its parent gives a value. So each class stands on its own.
class Scopes {
 public:
  explicit Scopes(FlatModel& flat);

  [[nodiscard]] Scope& operator[](std::size_t k) { return all_[k]; }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  /// `absent` if the part has no equations.
  [[nodiscard]] std::size_t of_part(PartId part) const { return parts_[part]; }
  /// The scope that a parameter or a variable belongs to.
  [[nodiscard]] std::size_t home(Expr symbol) const;
  [[nodiscard]] std::size_t node_home(NodeId node) const { return node_homes_.at(node); }
  [[nodiscard]] bool holds(std::size_t outer, std::size_t inner) const;
  /// What leads from `outer` to the names of `inner`: "S1.R.".
  [[nodiscard]] std::string path(std::size_t outer, std::size_t inner) const;

  /// Gives the parts their connectors, and joins those up. The parts' `standard` must be set.
  void connect();
  /// Gives a symbol its name at home. In `pattern`, '@' stands for the path to there.
  void name(Expr symbol, std::string pattern) { patterns_[symbol.id()] = std::move(pattern); }
  /// Empty if it is not inside the scope.
  [[nodiscard]] std::string inner_name(Expr symbol, std::size_t scope) const;

  /// The connectors on the two ends of each of the model's ports. One is empty if it is ground, and
  /// the part needs no connector there.
  std::vector<std::array<std::string, 2>> port_ends;

 private:
  std::size_t add(std::size_t parent, std::string_view full, std::string stem);
  [[nodiscard]] std::size_t holder(std::string_view full) const;
  [[nodiscard]] std::size_t common(std::size_t a, std::size_t b) const;
  void name_ends(const FlatPort& port, std::array<std::string, 2>& names);
  void join(std::size_t k, NodeId node, Domain domain, const std::string& end);
  [[nodiscard]] std::string node_name(const FlatVariable& variable, std::size_t scope) const;

  FlatModel& flat_;
  const Network& network_;
  std::deque<Scope> all_;
  std::map<std::string, std::size_t, std::less<>> instances_;  // by their full names
  std::vector<std::size_t> parts_;
  std::map<NodeId, std::size_t> node_homes_;
  std::map<std::tuple<std::size_t, NodeId, std::string>, std::string> own_connectors_;
  std::map<std::uint32_t, std::string> patterns_;
};

}  // namespace galvo::conversion::code
