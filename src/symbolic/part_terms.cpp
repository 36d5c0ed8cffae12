#include "symbolic/part_terms.hpp"

#include <algorithm>

#include "expr/rewrite.hpp"
#include "lagrangian/element_equations.hpp"
#include "model/body_signals.hpp"
#include "model/mechanism.hpp"
#include "physics/mechanism_attributes.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// Whether an attribute is one value, which a symbol can stand for.
bool is_value(Role role) { return role != Role::Law && role < Role::Condition; }

bool has_angles(Sym e) {
  return contains(e, [](Sym each) { return each.is(Function::Sin) || each.is(Function::Cos); });
}

/// Restates the non-smooth laws as a textbook has them, with no states.
Energies without_states(Energies energies, const Symbols& s) {
  if (energies.relation == s.current(s.ports() - 1)) energies.relation = {};  // an open circuit
  for (const auto& [port, flow, content] : energies.transports)
    energies.forces.emplace_back(s.flux(port),
                                 -(content.is(0) ? flow : flow + apply(Op::Der, content)));
  if (const auto& relay = energies.hysteresis) {
    energies.dissipation =
        substitute(energies.dissipation, uses(Kind::Mode), [&](Expr) { return relay->set; });
    energies.remark = "once closed, it stays so until 'opens' holds";
  }
  if (!energies.limit) return energies;
  const LimitLaw& law = *energies.limit;
  if (law.kind == LimitKind::Friction) {
    energies.dissipation = law.upper * apply(Op::Abs, law.push);
    energies.remark = "the sign of a zero speed is whatever value from -1 to 1 keeps it zero";
    return energies;
  }
  energies.relation = law.push;
  if (law.lower) energies.relation = apply(Op::Max, energies.relation, law.lower - law.bounded);
  if (law.upper) energies.relation = apply(Op::Min, energies.relation, law.upper - law.bounded);
  if (law.kind == LimitKind::Contact) {
    energies.remark =
        "the force acts only at a limit, and an impact reverses the speed and scales it by the "
        "restitution";
  }
  return energies;
}

}  // namespace

class PartTerms::Written : public Symbols {
 public:
  Written(PartTerms& terms, Statement statement)
      : terms_(terms),
        pool_(terms.symbol_table_->pool()),
        type_(terms.symbol_table_->network().type(terms.part_)),
        part_(terms.symbol_table_->formulas().parts[terms.part_]),
        statement_(statement) {}

  [[nodiscard]] Expr variable(Variable which, std::size_t port) const override {
    return port_variable(pool_, which, port);
  }
  [[nodiscard]] std::size_t ports() const override { return part_.ports.size(); }
  [[nodiscard]] bool has(std::string_view attribute) const override {
    return static_cast<bool>(formula(attribute));
  }
  [[nodiscard]] Expr operator[](std::string_view attribute) const override {
    if (!has(attribute)) return pool_.constant(0);
    const auto k = static_cast<std::uint32_t>(type_.find(attribute));
    return is_value(type_.attributes[k].role) ? pool_.symbol(Kind::Value, k) : formula(attribute);
  }
  [[nodiscard]] bool invertible(std::string_view attribute) const override {
    if (!has(attribute)) return false;
    const Expr value = terms_.symbol_table_->formulas().folded(formula(attribute));
    // A body or a stop keeps its term when a parameter happens to be zero; nothing is divided by
    // it.
    const bool optional = type_.attributes[type_.find(attribute)].need == Need::Optional;
    return value.is_constant() && (optional || !value.is(0));
  }
  [[nodiscard]] bool varies(std::string_view attribute) const override {
    return has(attribute) && formula(attribute).has(uses(Kind::Time, Kind::Input) | calculus);
  }
  [[nodiscard]] Statement statement() const override { return statement_; }
  [[nodiscard]] Expr growth(Expr size, Expr from, Expr to, double /*most*/) const override {
    return size * (apply(Op::Exp, to) - apply(Op::Exp, from));
  }
  [[nodiscard]] Expr smooth_min(Expr a, Expr b) const override { return apply(Op::Min, a, b); }
  [[nodiscard]] bool exact() const override { return terms_.symbol_table_->exact(); }
  [[nodiscard]] Expr named(std::string_view name, std::string_view unit,
                           Expr value) const override {
    terms_.named_.emplace_back(name, unit, value);
    return linked_value(ports() + terms_.named_.size() - 1);
  }
  [[nodiscard]] Expr linked_value(std::size_t port) const override {
    return pool_.symbol(Kind::Slot, static_cast<std::uint32_t>(port));
  }

 private:
  [[nodiscard]] Expr formula(std::string_view attribute) const {
    const auto& id = part_.attributes.at(type_.find(attribute));
    return id ? pool_[*id] : Expr();
  }

  PartTerms& terms_;
  Pool& pool_;
  const ComponentType& type_;
  const Formulas::Part& part_;
  Statement statement_;
};

PartTerms::PartTerms(SymbolTable& symbol_table, PartId part, Statement statement)
    : symbol_table_(&symbol_table), part_(part) {
  const Written symbols(*this, statement);
  energies_ = without_states(symbol_table.network().type(part).energies(symbols), symbols);
}

bool PartTerms::in_charge(std::size_t port) const {
  std::vector<Expr> terms = {energies_.kinetic, energies_.potential, energies_.coupling,
                             energies_.dissipation, energies_.constraint};
  for (const auto& force : energies_.forces) terms.push_back(force.first);
  return std::ranges::any_of(nodes_of(terms), [&](Expr node) {
    return (node.is(Kind::Displacement) || node.is(Kind::Rate)) &&
           node.index() == through_coordinate(port);
  });
}

std::vector<std::uint32_t> PartTerms::inputs() const {
  std::vector<std::uint32_t> found;
  for (const auto& id : symbol_table_->formulas().parts[part_].attributes) {
    if (!id) continue;
    for (const Expr input : symbols_of(symbol_table_->pool()[*id], uses(Kind::Input)))
      found.push_back(input.index());
  }
  return found;
}

void PartTerms::name_attributes(const Reader& reader, const std::vector<PartTerms>& others) {
  const Network& network = symbol_table_->network();
  const ComponentType& type = network.type(part_);
  const Formulas::Part& part = symbol_table_->formulas().parts[part_];
  values.resize(part.attributes.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    const auto& id = part.attributes[k];
    if (id && is_value(type.attributes[k].role))
      values[k] =
          symbol_table_->attribute(part_, k, convert(symbol_table_->pool()[*id], {}, reader));
  }
  // A round body's equal moments share a name, so that what follows from its symmetry shows.
  if (type.is(Behaviour::Body) && network.mechanism->body(part_)->shape != BodyShape::None) {
    const std::size_t first = type.find(tensor_names[0][0]);
    for (const std::size_t k : {first + 1, first + 2}) {
      if (part.attributes[k] == part.attributes[k - 1]) values[k] = values[k - 1];
    }
  }
  slots_.resize(part.ports.size());
  for (std::size_t port = 0; type.wiring == Wiring::Linking && port < slots_.size(); ++port)
    slots_[port] = others[part.terminals[2 * port]].values.front();
  for (const auto& [name, unit, value] : named_) {
    const auto cut = name.find('_');
    const bool own = name.ends_with('_');
    slots_.push_back(symbol_table_->constant(
        name.substr(0, cut), own ? std::string(network.part_names[part_]) : name.substr(cut + 1),
        convert(value, {}, reader), unit, own ? "of " + network.describe(part_) : ""));
  }
}

Sym PartTerms::convert(Expr e, const std::vector<Port>& ports, const Reader& reader,
                       const std::vector<Sym>& attributes) const {
  return symbol_table_->convert(e, [&](Expr symbol) {
    const std::uint32_t k = symbol.index();
    if (symbol.is(Kind::Value)) return attributes[k];
    if (symbol.is(Kind::Slot)) return slots_[k];
    if (symbol.is(Kind::Input)) return reader(k);
    const Sym z = k % 2 == 0 ? ports[k / 2].flux : ports[k / 2].charge;
    return z.at_order(symbol.is(Kind::Rate) ? rate_order : 0);
  });
}

Sym PartTerms::convert(Expr e, const std::vector<Port>& ports, const Reader& reader) const {
  return convert(e, ports, reader, values);
}

void PartTerms::add_coupling(Contribution& terms, const std::vector<Port>& ports,
                             const Reader& reader) const {
  Algebra& algebra = symbol_table_->algebra();
  std::vector<Sym> frozen = values;
  Values thawed;
  for (Sym& value : frozen) {
    if (!energies_.coupling || !value || !value.has(changing)) continue;
    const Sym constant = algebra.add_symbol({});
    thawed[constant] = std::exchange(value, constant);
  }
  Contribution coupling(algebra.zero);
  coupling.coupling = convert(energies_.coupling, ports, reader, frozen);
  if (thawed.empty() && inputs().empty()) {
    terms.coupling = coupling.coupling;
    return;
  }
  for (const Sym z : coupling.reach())
    terms.add_force(z, -substitute(coupling.equation(z), thawed));
}

Contribution PartTerms::contribution(const std::vector<Port>& ports, const Reader& reader) const {
  const auto term = [&](Expr e) { return convert(e, ports, reader); };
  Contribution terms(symbol_table_->algebra().zero, part_);
  terms.kinetic = term(energies_.kinetic);
  terms.potential = term(energies_.potential);
  terms.dissipation = term(energies_.dissipation);
  add_coupling(terms, ports, reader);
  for (const auto& [on, force] : energies_.forces) terms.add_force(term(on), term(force));

  const ComponentType& type = symbol_table_->network().type(part_);
  if (!type.is(Behaviour::Body)) return terms;
  terms.kinetic = has_angles(terms.kinetic) ? tidy(terms.kinetic) : neat(terms.kinetic);
  terms.potential = tidy(terms.potential);
  const auto attribute = [&](std::string_view name) {
    const auto& id = symbol_table_->formulas().parts[part_].attributes[type.find(name)];
    return term(id ? symbol_table_->pool()[*id] : Expr());
  };
  for (const auto axis : axes) terms.place.push_back(attribute(axis));
  for (const auto axis : spin_names) terms.spin.push_back(attribute(axis));
  terms.spin[2] += rate(terms.place[3]);
  return terms;
}

}  // namespace galvo::symbolic
