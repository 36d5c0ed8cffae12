#include "symbolic/formulate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/steady/memories.hpp"
#include "lagrangian/element_equations.hpp"
#include "model/body_signals.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/coordinate_choice.hpp"
#include "symbolic/graph_symbols.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

std::vector<PartTerms> terms_of(SymbolTable& symbol_table, Formulation formulation) {
  const Network& network = symbol_table.network();
  const auto stated = statements(network, formulation);
  std::vector<PartTerms> parts;
  parts.reserve(network.parts.size());
  for (PartId part = 0; part < network.part_count(); ++part)
    parts.emplace_back(symbol_table, part, stated[part]);
  return parts;
}

class Formulator {
 public:
  Formulator(SymbolTable& symbol_table, Formulation formulation, Lagrangian& model,
             bool keeps_names)
      : keeps_names_(keeps_names),
        symbol_table_(symbol_table),
        network_(symbol_table.network()),
        algebra_(symbol_table.algebra()),
        model_(model),
        terms_(terms_of(symbol_table, formulation)),
        joints_(symbol_table, terms_, formulation, model),
        reader_([this](std::uint32_t signal) { return hold(signal); }) {}

  void run(const std::vector<std::uint32_t>& outputs, PartId input) {
    for (const bool linking : {false, true}) {
      for (PartId part = 0; part < network_.part_count(); ++part) {
        if ((network_.type(part).wiring == Wiring::Linking) == linking)
          name_attributes(part, part == input);
      }
    }
    for (PartId part = 0; part < network_.part_count(); ++part) own_.push_back(own_terms(part));
    for (Contribution terms : own_) {
      joints_.join(terms);
      model_.parts.push_back(with_signals(terms));
    }
    for (const std::uint32_t id : outputs) {
      model_.outputs.push_back(resolve(symbol_table_.convert(
          symbol_table_.pool()[id], [&](Expr each) { return hold(each.index()); })));
    }
    add_named_signals();
    for (const Sym z : model_.nodes) {
      if (const Sym speed = symbol_table_.start_of(model_.signals[z].a, Role::Speed);
          speed && !speed.is(0))
        model_.launches.emplace_back(z.at_order(rate_order), speed);
    }
    free_starts();
    joints_.add_kirchhoff();
    name_as_in_graph(network_, model_);
  }

 private:
  Sym hold(std::uint32_t index) {
    const auto [place, added] = held_.try_emplace(index);
    if (added) place->second = algebra_.add_symbol({.nature = Nature::Given});
    return place->second;
  }

  Sym formula(std::optional<std::uint32_t> id) {
    return symbol_table_.convert(id ? symbol_table_.pool()[*id] : Expr(),
                                 [&](Expr each) { return hold(each.index()); });
  }

  Sym named_signal(const Signal& read) {
    const std::uint32_t k = read.a;
    const NamedSignal& named = network_.named[k];
    if (!keeps_names_ && named.is_sampled()) throw sampled_here(network_, k);
    if (!keeps_names_ && named.written_out) return formula(symbol_table_.formulas().named[k].value);
    auto known = std::ranges::find(named_, k, &std::pair<Sym, std::uint32_t>::second);
    if (known == named_.end()) {
      Sym symbol = symbol_table_.named_signal(k);
      if (!keeps_names_) {
        symbol = algebra_.add_symbol({.nature = Nature::Multiplier,
                                      .name = symbol.symbol().name,
                                      .unit = named.unit,
                                      .meaning = "a signal"});
        model_.multipliers.push_back(symbol);
        model_.signals[symbol] = read;
      }
      known = named_.insert(known, {symbol, k});
    }
    return read.type == Signal::Type::Previous ? symbol_table_.named_signal(k, true) : known->first;
  }

  /// The formula of each that has been read, which may read more. A derivation lists them all.
  void add_named_signals() {
    for (std::uint32_t k = 0; keeps_names_ && k < network_.named.size(); ++k)
      static_cast<void>(named_signal({Signal::Type::Named, k}));
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows
    for (std::size_t j = 0; j < named_.size(); ++j) {
      const auto [symbol, k] = named_[j];
      const Formulas::Named& written = symbol_table_.formulas().named[k];
      const Sym value = resolve(formula(written.value));
      if (!keeps_names_) {
        model_.parts.emplace_back(algebra_.zero).add_force(symbol, value - symbol);
        continue;
      }
      model_.outputs.push_back(value);
      model_.named.emplace_back(symbol, k);
      auto& clock = model_.clocks.emplace_back();
      if (written.period)
        clock = {formula(written.period), formula(written.offset), formula(written.initial)};
    }
  }

  void name_attributes(PartId part, bool is_input) {
    PartTerms& terms = terms_[part];
    terms.name_attributes(reader_, terms_);
    const ComponentType& type = network_.type(part);
    for (std::size_t k = 0; type.is_source() && k < terms.values.size(); ++k) {
      Sym& value = terms.values[k];
      if (!value || type.attributes[k].role != Role::Drive) continue;
      if (terms.inputs().empty() && value.is(Shape::Symbol) && value.has(bit(Nature::Given))) {
        model_.sources.emplace_back(part, value);
      } else if (is_input) {
        value +=
            model_.sources.emplace_back(part, symbol_table_.source(part, algebra_.zero)).second;
      }
    }
  }

  Sym add_multiplier(PartId part, Name name, std::string_view unit, std::string meaning,
                     Signal signal) {
    const Sym z = symbol_table_.add({.nature = Nature::Multiplier,
                                     .name = std::move(name),
                                     .unit = std::string(unit),
                                     .meaning = std::move(meaning)});
    model_.multipliers.push_back(z);
    model_.signals[z] = signal;
    return reactions_[part] = z;
  }

  /// A source that imposes an integral leaves the other variable of its port to be found.
  Sym add_source_multiplier(PartId part) {
    const CoordinateChoice::Edge& edge = joints_.edge(part, 0);
    const bool across = terms_[part].in_charge(0);
    const Quantity what = quantity(edge.domain, across ? Variable::Across : Variable::Through);
    const std::string name(network_.part_names[part]);
    return add_multiplier(part, {fmt::format("{}({})", what.symbol, name), "lambda", name},
                          what.unit,
                          fmt::format("the {} on {}", what.symbol == "f" ? "force" : what.name,
                                      network_.describe(part)),
                          across ? Signal{Signal::Type::Across, edge.a, edge.b}
                                 : Signal{Signal::Type::Through, part, 0});
  }

  void add_constraint(Contribution& terms, Sym constraint) {
    const PartId part = terms.part;
    const std::string name(network_.part_names[part]);
    if (std::ranges::binary_search(network_.redundant, part)) {
      model_.remarks["this follows from the other constraints, and is left out"].push_back(part);
      return;
    }
    const bool derived = network_.type(part).wiring == Wiring::Derived;
    const Sym z = derived ? add_multiplier(part, {"f(" + name + ")", "lambda", name}, "",
                                           "the force on " + network_.describe(part) +
                                               ", per unit slope of its equation",
                                           {Signal::Type::Through, part, absent})
                          : add_source_multiplier(part);
    const auto held = symbols_in(constraint, unknowns);
    if (std::ranges::none_of(held, [](Sym each) { return each->order > 0; })) {
      terms.constraint = -z * constraint;
      return;
    }
    // In L, a constraint on rates would give other equations than d'Alembert's.
    for (const Sym each : held) {
      if (each->order > 0) terms.add_force(each.at_order(0), -z * partial(constraint, each));
    }
    terms.add_force(z, -constraint);
  }

  /// An ideal part is a source whose unknown value keeps its relation.
  void add_relation(Contribution& terms, Sym relation) {
    const PartId part = terms.part;
    const auto port = static_cast<std::uint32_t>(network_.signature(part).ports.size() - 1);
    const CoordinateChoice::Edge& edge = joints_.edge(part, port);
    const Quantity what =
        quantity(edge.domain, edge.in_charge ? Variable::Across : Variable::Through);
    const std::string name(network_.part_names[part]);
    const Sym z = add_multiplier(part,
                                 {fmt::format("{}({}{})", what.symbol, name, port == 0 ? "" : ",2"),
                                  std::string(what.symbol), name},
                                 what.unit,
                                 fmt::format("the {} that {} supplies to keep its relation",
                                             what.name, network_.describe(part)),
                                 edge.in_charge ? Signal{Signal::Type::Across, edge.a, edge.b}
                                                : Signal{Signal::Type::Through, part, port});
    const auto [p, q] = edge.symbols;
    terms.add_force(edge.in_charge ? q : p, -z);
    terms.add_force(z, -substitute(relation, {{(edge.in_charge ? p : q).at_order(rate_order), z}}));
  }

  /// The law of each end of a line reads the across variables, so those are multipliers.
  Contribution line_terms(PartId part) {
    auto ports = joints_.ports(part);
    const std::string name(network_.part_names[part]);
    Values across;
    for (std::uint32_t k = 0; k < ports.size(); ++k) {
      const CoordinateChoice::Edge& edge = joints_.edge(part, k);
      const Quantity what = quantity(edge.domain, Variable::Across);
      const Sym z = add_multiplier(
          part,
          {fmt::format("{}({},{})", what.symbol, name, k + 1), std::string(what.symbol),
           fmt::format("{},{}", name, k + 1)},
          what.unit,
          fmt::format("the {} at end {} of {}", what.name, k + 1, network_.describe(part)),
          {Signal::Type::Across, edge.a, edge.b});
      ports[k].flux = z;
      across[z.at_order(rate_order)] = z;
    }
    Contribution terms(algebra_.zero, part);
    for (std::size_t k = 0; k < ports.size(); ++k) {
      const Sym force =
          terms_[part].convert(terms_[part].energies().forces[k].second, ports, reader_);
      terms.add_force(ports[k].charge, -ports[k].flux);
      terms.add_force(ports[k].flux, -ports[k].flux - substitute(force, across));
    }
    return terms;
  }

  Contribution own_terms(PartId part) {
    if (network_.type(part).is(Behaviour::Line)) return line_terms(part);
    const PartTerms& written = terms_[part];
    const Energies& energies = written.energies();
    const auto ports = joints_.ports(part);
    const auto convert = [&](Expr e) { return written.convert(e, ports, reader_); };
    Contribution terms = written.contribution(ports, reader_);
    if (energies.constraint) add_constraint(terms, convert(energies.constraint));
    if (energies.relation) add_relation(terms, convert(energies.relation));
    if (!energies.remark.empty()) model_.remarks[energies.remark].push_back(part);
    for (const auto& [given, value] : energies.initial)
      note_start(part, convert(given), convert(value));
    return terms;
  }

  void note_start(PartId part, Sym given, Sym value) {
    const auto held = symbols_in(given, unknowns);
    if (held.size() != 1) return;
    if (held[0]->order != 0) {
      if (!value.is(0))
        model_.launches.emplace_back(joints_.place(part, given), joints_.place(part, value));
      return;
    }
    // The inverse of a law has no formula.
    if (given != held[0]) {
      value = symbol_table_.constant(
          held[0].symbol().name.head, std::string(network_.part_names[part]) + ",0", {},
          held[0].symbol().unit, "the start of " + held[0].symbol().meaning);
    }
    model_.starts[held[0]] = value;
  }

  /// A charge or a flux that no law reads may count from any zero.
  void free_starts() {
    std::unordered_set<Sym, Hash> read;
    const auto note = [&](Sym e) {
      for (const Sym each : symbols_in(e, unknowns)) read.insert(each);
      return e;
    };
    for (Contribution part : model_.parts) {
      part.coupling = algebra_.zero;
      part.apply(note);
    }
    std::ranges::for_each(model_.outputs, note);
    if (std::ranges::all_of(model_.starts, [](const auto& each) { return each.second.is(0); }))
      return;
    for (const Sym z : model_.coordinates) {
      if (!read.contains(z) && !model_.starts.contains(z)) model_.starts[z] = z;
    }
  }

  /// Puts the signals in. A term that reads one must not push back on it, so a force takes that
  /// away.
  Contribution with_signals(const Contribution& held) {
    if (terms_[held.part].inputs().empty()) return held;
    Contribution terms = held;
    terms.apply([&](Sym e) { return resolve(e); });
    for (const Sym z : terms.reach()) {
      const Sym excess = tidy(terms.equation(z) - resolve(held.equation(z)));
      if (excess.is(0)) continue;
      terms.add_force(z, excess);
      auto& noted = model_.remarks
                        ["a generalised force keeps the terms from acting back on the signals that "
                         "they read"];
      if (noted.empty() || noted.back() != held.part) noted.push_back(held.part);
    }
    return terms;
  }

  Sym resolve(Sym e) {
    for (const auto& [index, symbol] : held_) {
      if (!mentions(e, symbol)) continue;
      const Signal wanted = network_.signals[index];
      if (std::ranges::count(resolving_, index) > 0) {
        throw InputError(
            {network_.sources.diagnostic(Severity::Error, network_.span(wanted.a),
                                         "a signal of " + network_.describe(wanted.a) +
                                             " depends on itself, so it has no formula",
                                         "write its law in its own variable instead")});
      }
      resolving_.push_back(index);
      const Sym value = resolve(signal(wanted));
      resolving_.pop_back();
      e = replace(e, symbol, value);
    }
    return e;
  }

  Sym through(PartId part, std::uint32_t port) {
    if (port == absent) return reactions_.contains(part) ? reactions_[part] : algebra_.zero;
    const CoordinateChoice::Edge& edge = joints_.edge(part, port);
    const Sym known = edge.part == part ? joints_.through(edge) : Sym();
    return known ? known : joints_.place(part, own_[part].equation(edge.symbols.flux));
  }

  /// dL/dz' of the parts themselves, without the terms that join them.
  Sym momentum(Sym z) {
    Sym sum = algebra_.zero;
    for (const Contribution& part : own_) {
      if (part.acts_on(z))
        sum +=
            joints_.place(part.part, partial(part.kinetic + part.coupling, z.at_order(rate_order)));
    }
    return sum;
  }

  Sym through_integral(PartId part, std::uint32_t port) {
    const CoordinateChoice::Edge& edge = joints_.edge(part, port);
    if (edge.in_charge) return edge.symbols.charge;
    if (mentions(own_[part].kinetic, edge.symbols.flux.at_order(rate_order)) && port == 0 &&
        own_[part].forces.empty())
      return momentum(edge.symbols.flux);
    return edge.attached ? edge.symbols.charge : integral(through(part, port));
  }

  Sym linkage(PartId part, std::uint32_t port) {
    const CoordinateChoice::Edge& edge = joints_.edge(part, port);
    const Sym own = momentum(edge.symbols.charge);
    if (!own.is(0)) return own;
    return edge.own_flux ? edge.symbols.flux : joints_.displacement(edge.a, edge.b);
  }

  Sym power(PartId part, std::uint32_t port) {
    const auto& ports = symbol_table_.formulas().parts[part].ports;
    Sym sum = algebra_.zero;
    for (std::uint32_t k = 0; k < ports.size(); ++k) {
      if (ports[k].linked || (port != absent && port != k)) continue;
      const CoordinateChoice::Edge& edge = joints_.edge(part, k);
      sum += joints_.across(edge.a, edge.b) * through(part, k);
    }
    return sum;
  }

  Sym stored(PartId part) {
    const Contribution& terms = own_[part];
    Sym energy = terms.potential + terms.kinetic;
    if (!terms_[part].energies().kinetic_is_energy) {
      energy = terms.potential - terms.kinetic;
      for (const Sym z : terms.reach())
        energy += z.at_order(rate_order) * partial(terms.kinetic, z.at_order(rate_order));
    }
    return joints_.place(part, energy);
  }

  Sym loss(PartId part) {
    const Contribution& terms = own_[part];
    if (terms.dissipation.is(0)) return power(part, absent);
    Sym lost = algebra_.zero;
    for (const Sym z : terms.reach())
      lost += z.at_order(rate_order) * partial(terms.dissipation, z.at_order(rate_order));
    return joints_.place(part, lost);
  }

  Sym signal(const Signal& signal) {
    const auto [type, a, b] = signal;
    switch (type) {
      case Signal::Type::Across: return joints_.across(a, b);
      case Signal::Type::AcrossIntegral: return joints_.displacement(a, b);
      case Signal::Type::Through: return through(a, b);
      case Signal::Type::ThroughIntegral: return through_integral(a, b);
      case Signal::Type::Linkage: return linkage(a, b);
      case Signal::Type::Power: return power(a, b);
      case Signal::Type::Stored: return stored(a);
      case Signal::Type::Loss: return loss(a);
      case Signal::Type::Named:
      case Signal::Type::Previous: return named_signal(signal);
      case Signal::Type::Point: return terms_[a].values[BodySignal::of_signal(signal).detail];
      default: break;
    }
    throw InputError("the whole model's energy has no small-signal response",
                     "leave out the probes of stored(), dissipated() and supplied(); --probe "
                     "replaces the file's probes");
  }

  bool keeps_names_;
  SymbolTable& symbol_table_;
  const Network& network_;
  Algebra& algebra_;
  Lagrangian& model_;
  std::vector<PartTerms> terms_;
  CoordinateChoice joints_;
  PartTerms::Reader reader_;
  std::vector<Contribution> own_;  // in the variables of the ports, with the signals held
  std::map<std::uint32_t, Sym> held_;
  std::map<PartId, Sym> reactions_;
  std::vector<std::uint32_t> resolving_;
  std::vector<std::pair<Sym, std::uint32_t>> named_;  // those that have been read
};

}  // namespace

Lagrangian formulate(SymbolTable& symbol_table, Formulation formulation,
                     const std::vector<std::size_t>& probes, PartId input, bool keeps_names,
                     const std::vector<std::uint32_t>& formulas) {
  std::vector<std::uint32_t> outputs;
  outputs.reserve(probes.size() + formulas.size());
  for (const std::size_t probe : probes) outputs.push_back(symbol_table.formulas().probes[probe]);
  outputs.insert(outputs.end(), formulas.begin(), formulas.end());
  Lagrangian model{.algebra = &symbol_table.algebra()};
  Formulator(symbol_table, formulation, model, keeps_names).run(outputs, input);
  return model;
}

}  // namespace galvo::symbolic
