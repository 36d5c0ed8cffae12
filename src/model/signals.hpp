#pragma once

#include "model/layout.hpp"
#include "model/scope.hpp"

namespace galvo {

/// The names of a scope, and the model's signals. Each signal that is read becomes an input symbol
/// whose index is its place in the network's `signals`.
class SignalNames : public Names {
 public:
  SignalNames(Scope& scope, const Layout& layout) : scope_(scope), layout_(layout) {}

  /// Lets the model's energies be read, as only a probe may.
  void allow_totals() { totals_ = true; }
  /// Lets `previous()` be read, as only a sampled signal may.
  void allow_previous() { sampled_ = true; }

  /// Lets a law of `part` use the part's own variables by their bare names.
  void enter_law(PartId part, const AttributeSpec& law) { law_ = {part, &law}; }

  /// Lets x, y and z be the place of `body`, and r its distance from the origin.
  void enter_body(PartId body) { body_ = body; }

  /// The unit of the last signal that was read, which tells a torque from an energy.
  [[nodiscard]] std::string_view last_unit() const { return last_unit_; }

  /// The part that `name` means here. @throws ParseError
  [[nodiscard]] PartId part(Excerpt name) const;

  Typed name(const Syntax& name) override;
  Typed signal(const Syntax& signal) override;
  Typed previous(const Syntax& call) override;
  [[nodiscard]] bool is_table(std::string_view name) const override {
    return scope_.is_table(name);
  }
  [[nodiscard]] bool is_parameter(std::string_view name) const override {
    return scope_.is_parameter(name);
  }
  [[nodiscard]] bool is_variable(std::string_view name) const override {
    return law_variable(name) || mover_port(name) || is_place(name) || coordinate(name) ||
           scope_.named_signal(name);
  }
  [[nodiscard]] NameKind kind_of(std::string_view word) override {
    return is_variable(word) ? NameKind::Variable : scope_.kind_of(word);
  }
  [[nodiscard]] std::optional<Unit> unit_of(const Syntax& syntax) override {
    return scope_.unit_of(syntax);
  }
  [[nodiscard]] Expr folded(Expr e) const override { return scope_.folded(e); }
  TableFunction table(const Syntax& call, Suggestion& suggestion) override {
    return scope_.table(call, suggestion);
  }

 private:
  [[nodiscard]] Network& network() const { return scope_.context().network; }
  [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const;
  [[nodiscard]] std::optional<PartId> find_part(std::string_view name) const;
  [[nodiscard]] std::optional<Variable> law_variable(std::string_view name) const;
  /// The port whose displacement `name` is, in a law of two variables.
  [[nodiscard]] std::optional<std::size_t> mover_port(std::string_view name) const;
  [[nodiscard]] std::optional<NodeId> coordinate(std::string_view name) const;
  [[nodiscard]] bool is_place(std::string_view name) const;
  [[nodiscard]] bool is_lost(const std::string& name) const;
  [[nodiscard]] NodeId node(Excerpt name) const;
  [[nodiscard]] std::size_t port(const Syntax& signal, PartId part, Domains wanted) const;

  Typed input(Signal signal, const Quantity& quantity);
  Typed of_port(PartId part, std::size_t port, Variable variable);
  Typed of_nodes(const Syntax& signal, std::string_view word);
  Typed of_part(const Syntax& signal, std::string_view word);
  Typed of_terminal(const Syntax& signal, PartId part);
  // These are in body_signals.cpp.
  Typed place(std::string_view name);
  Typed of_body(const Syntax& signal, PartId body, std::string_view axis);
  std::optional<Typed> of_mechanism(const Syntax& signal, PartId part, std::string_view word);
  Typed of_line(const Syntax& signal, PartId part, std::string_view word);
  Typed total(const Syntax& signal, std::string_view word);
  Typed named(Signal signal);

  Scope& scope_;
  const Layout& layout_;
  bool totals_ = false;
  bool sampled_ = false;
  std::optional<std::pair<PartId, const AttributeSpec*>> law_;
  PartId body_ = absent;
  std::string_view last_unit_;
};

}  // namespace galvo
