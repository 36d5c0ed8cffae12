// The elements `signal` and `sampled`.
//
// A signal is a name for an expression, and is written out wherever it is read, so that no later
// stage needs to know of it. Two kinds cannot be, and become variables of the equations: a sampled
// one, and one that reads itself through an integral, a filter or a delay.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/geometry.hpp"
#include "model/scope.hpp"

namespace galvo {

class NamedSignals {
 public:
  /// Fills `Network::named`, and binds each signal. The context has it until it is destroyed.
  NamedSignals(Context& context, const Layout& layout);
  NamedSignals(const NamedSignals&) = delete;
  NamedSignals& operator=(const NamedSignals&) = delete;
  ~NamedSignals() { context_.named = nullptr; }

  /// By its full name.
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    return names_.find(name);
  }

  /// Lists a reading of a signal, and gives what stands for it.
  [[nodiscard]] Typed read(Signal signal);

  /// An expression as it is solved, and as it is printed if the model keeps its formulas.
  struct Value {
    Expr solved;
    Expr written;
  };

  /// Adds a signal that is never written out, and that no formula can name. Gives a reading of it.
  Expr add_variable(const std::string& name, Span where, Value value);

  [[nodiscard]] Value& value(std::uint32_t k) { return entries_[k].value; }

  /// Decides which signals are written out, tells that to `bodies` and to the formulas, and hands
  /// the expressions to the network. @throws ParseError if one depends on itself at one instant.
  void finish(Bodies& bodies);

 private:
  struct Entry {
    Typed type{.basis = Basis::Unknown};
    Value value;
    Formulas::Named formulas;
  };

  void declare(Netlist::Id element, Scope& scope);
  /// Visits each signal's element, with its place in `entries_`.
  template <class Visit>
  void for_each_signal(const Visit& visit);
  std::pair<Excerpt, Scope*> text_of(Netlist::Id element, std::uint32_t k, Scope& scope);
  /// Binds a signal's value. True if that tells more of its dimension.
  bool bind_value(Netlist::Id element, std::uint32_t k, Scope& scope, bool last);
  void bind_clock(Netlist::Id element, std::uint32_t k, Scope& scope);

  Context& context_;
  const Layout& layout_;
  NameTable names_;
  std::vector<Entry> entries_;
};

}  // namespace galvo
