#pragma once

#include <map>
#include <tuple>

#include "model/geometry.hpp"
#include "model/signals.hpp"

namespace galvo {

/// Gathers a network's `formulas`, from a second binding of each text that was found to be right.
class FormulaStore {
 public:
  FormulaStore(Context& context, const Layout& layout);

  void add_part(PartId part, Attributes attributes);
  void add_probe(Expr value) { probes_.push_back(value); }
  void add_named(const Formulas::Named& named) { formulas_.named.push_back(named); }
  void add_about(NodeId node, Expr place) { formulas_.about[node] = place.id(); }
  [[nodiscard]] Bodies& bodies() { return bodies_; }
  /// Hands the formulas to the network, whose parts and probes must be complete, and gives
  /// the mechanism its free bodies.
  void finish(Mechanism& mechanism);

 private:
  friend class FormulaNames;
  Expr symbol(Formulas::Parameter parameter);

  Context& context_;
  const Layout& layout_;
  Formulas formulas_;
  Bodies bodies_;
  std::vector<Attributes> parts_;
  std::vector<Expr> probes_;
  std::map<std::tuple<std::string, double, std::optional<std::uint32_t>>, std::uint32_t> known_;
};

/// Names under which parameters and numbers stay symbols.
class FormulaNames : public SignalNames {
 public:
  FormulaNames(Scope& scope, FormulaStore& store)
      : SignalNames(scope, store.layout_), scope_(scope), store_(store) {}

  Typed name(const Syntax& name) override;
  Expr literal(Expr number, std::string_view name) override;
  [[nodiscard]] Expr folded(Expr e) const override { return store_.formulas_.folded(e); }
  void note_waveform(std::uint32_t curve, std::string_view name,
                     const std::vector<Expr>& arguments) override;
  void note_rounded(Expr argument, Span where) override {
    store_.formulas_.rounded.emplace_back(argument.id(), where);
  }

 private:
  Expr parameter(Scope::Origin origin);

  Scope& scope_;
  FormulaStore& store_;
  const Expr* defining_ = nullptr;  // where the formula that is being bound will be kept
};

}  // namespace galvo
