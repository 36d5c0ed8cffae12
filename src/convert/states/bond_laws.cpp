#include "convert/states/bond_laws.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "convert/analogue/rescale.hpp"
#include "convert/states/isolate.hpp"
#include "convert/tags.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;
using bonds::effort_of;
using bonds::flow_of;

class LawWriter {
 public:
  LawWriter(GeneralisedNetwork& generalised, const Attachment& attachment)
      : generalised_(generalised),
        attachment_(attachment),
        algebra_(generalised.algebra),
        graph_(attachment.graph) {}

  BondLaws run(bool numbered) {
    laws_.graph = graph_;
    laws_.causality = bonds::assign_causality(graph_);
    for (std::size_t bond = 0; bond < graph_.bonds.size(); ++bond) add_variables(bond, numbered);
    for (const auto& [place, end] : attachment_.ends) {
      const Sym effort = laws_.variables[effort_of(end.bond)];
      const Sym flow = laws_.variables[flow_of(end.bond)];
      in_bonds_[generalised_.at(place).across] =
          end.across * (end.across_is_effort ? effort : flow);
      in_bonds_[generalised_.at(place).through] =
          end.through * (end.across_is_effort ? flow : effort);
    }
    for (const auto& [symbol, value] : attachment_.others)
      in_bonds_[symbol] = substitute(value, in_bonds_);
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      if (graph_.vertices[k].is_junction()) add_junction(k);
    }
    for (std::size_t k = 0; k < generalised_.elements.size(); ++k) {
      in_bonds_[generalised_.elements[k].energy] = algebra_.zero;
      if (!attachment_.implied.contains(k)) add_element(k);
    }
    add_total_energy();
    finish();
    return std::move(laws_);
  }

 private:
  /// How a signal names an element's end of a bond: "coil", or "motor, 2".
  [[nodiscard]] std::string port_name(std::size_t vertex, std::size_t bond) const {
    const bonds::Vertex& own = graph_.vertices[vertex];
    const auto port = std::ranges::find(own.bonds, bond) - own.bonds.begin();
    return port == 0 || own.is_junction() ? own.name : fmt::format("{}, {}", own.name, port + 1);
  }

  [[nodiscard]] std::size_t plainest_end(std::size_t bond) const {
    const auto [from, to] = graph_.bonds[bond];
    return std::ranges::min({to, from}, {}, [&](std::size_t k) { return graph_.vertices[k].kind; });
  }

  Sym add_symbol(Nature nature, std::string_view word, std::string_view letter,
                 const std::string& port, std::string subscript, std::string meaning) {
    std::erase(subscript, ' ');
    return generalised_.symbol_table.add(
        {.nature = nature,
         .name = {fmt::format("{}({})", word, port), std::string(letter), subscript},
         .meaning = std::move(meaning)});
  }

  void add_variables(std::size_t bond, bool numbered) {
    const std::size_t end = plainest_end(bond);
    const std::string number = std::to_string(bond + 1);
    const bool inner = graph_.vertices[end].is_junction();
    const std::string port = inner ? "bond" + number : port_name(end, bond);
    for (const std::string_view word : {"effort", "flow"}) {
      const Sym added = add_symbol(Nature::Multiplier, word, word.substr(0, 1), port,
                                   numbered || inner ? number : port,
                                   fmt::format("the {} from {} to {}", word,
                                               quote(graph_.vertices[graph_.bonds[bond].from].name),
                                               quote(graph_.vertices[graph_.bonds[bond].to].name)));
      numbers_[added] = laws_.variables.size();
      laws_.variables.push_back(added);
    }
  }

  Sym add_state(bool momentum, std::size_t vertex, std::size_t bond) {
    const std::string_view word = momentum ? "momentum" : "displacement";
    const bonds::Vertex& own = graph_.vertices[vertex];
    const bool several = !own.is_junction() && own.bonds.size() > 1;
    const auto port = std::ranges::find(own.bonds, bond) - own.bonds.begin() + 1;
    return add_symbol(
        Nature::Coordinate, word, momentum ? "p" : "q", port_name(vertex, bond),
        several && own.field ? fmt::format("{},{}", own.name, port) : port_name(vertex, bond),
        fmt::format("the {} of {}{}", word, several ? fmt::format("port {} of ", port) : "",
                    quote(own.name)));
  }

  /// The common variable comes from the bond whose stroke brings it.
  void add_junction(std::size_t k) {
    const bonds::Vertex& junction = graph_.vertices[k];
    const bool zero = junction.kind == bonds::Kind::Zero;
    const auto common = [&](std::size_t bond) {
      return laws_.variables[zero ? effort_of(bond) : flow_of(bond)];
    };
    const std::size_t strong = std::ranges::max(junction.bonds, {}, [&](std::size_t bond) {
      return (laws_.causality.stroke_at_head[bond] == (graph_.bonds[bond].to == k)) == zero;
    });
    Sym sum = algebra_.zero;
    for (const std::size_t bond : junction.bonds) {
      sum += graph_.bonds[bond].into(k) * laws_.variables[zero ? flow_of(bond) : effort_of(bond)];
      if (bond != strong) laws_.structure.push_back({common(bond) - common(strong), k});
    }
    laws_.structure.push_back({sum, k});
  }

  /// The bond's variable that one of a port's is a multiple of, and that multiple.
  [[nodiscard]] std::pair<Sym, Rational> on_bond(Sym of_port) const {
    const Sym value = in_bonds_.at(of_port);
    return {value.factors()[0].base, value->number};
  }

  /// Makes a state of the integral of `filling`, for which `content` stands.
  StateVariable& add_store(Place place, Sym content, Sym filling, Sym level) {
    const Attachment::End& end = attachment_.ends.at(place);
    const auto [variable, sign] = on_bond(filling);
    const bool momentum = numbers_.at(variable) == effort_of(end.bond);
    const Sym state = add_state(momentum, end.vertex, end.bond);
    const bool across = filling == generalised_.at(place).across;
    state.symbol().unit =
        !graph_.vertices[end.vertex].field
            ? quantity(generalised_.at(place).domain,
                       across ? Variable::AcrossIntegral : Variable::ThroughIntegral)
                  .unit
            : "";
    in_bonds_[content] = sign * state;
    return laws_.stores.emplace_back(
        StateVariable{state, variable, {}, on_bond(level).first, end.vertex});
  }

  /// Notes the start of a port's variable or of a content.
  void add_start(Sym symbol, Sym value) {
    const auto [own, sign] = on_bond(symbol);
    starts_[own] = sign * value;
  }

  /// A store that starts from its effort or flow is given the content that its law then has. That
  /// of a field follows from the starts of all its ports.
  void list_starts() {
    Values known = starts_;
    known[algebra_.time] = algebra_.zero;
    for (const StateVariable& store : laws_.stores) {
      Sym given = starts_.contains(store.symbol) ? store.symbol : store.level;
      if (!given || !starts_.contains(given)) continue;
      Sym value = starts_.at(given);
      const Sym content = given == store.symbol ? Sym() : isolate(store.law, store.symbol);
      if (const Sym first = content ? substitute(content, known) : Sym();
          first && !first.has(variables))
        std::tie(given, value) = std::pair{store.symbol, first};
      if (!value.is(0) || given != store.symbol) laws_.initial.emplace_back(given, value);
    }
  }

  void add_one_port_store(std::size_t k, std::size_t vertex) {
    const Element& element = generalised_.elements[k];
    const Terminals& ends = element.ports[0];
    const Sym filling = element.holds_charge() ? ends.through : ends.across;
    const Sym level = element.holds_charge() ? ends.across : ends.through;
    const bool in_level = element.from <= Variable::Through;
    const auto [given, start] = element.start.value_or(std::pair{element.from, algebra_.zero});
    if (element.linear && !element.value.has(changing) && vanishes(element.value)) {
      laws_.elements.push_back({in_level ? filling : level, vertex});
      in_bonds_[element.content] =
          in_level ? algebra_.zero : start + call(Function::Integral, in_bonds_.at(filling));
      return;
    }
    const Sym law =
        substitute(law_of(element), {{algebra_.dummy, in_level ? level : element.content}});
    add_store({k, 0}, element.content, filling, level).law =
        (in_level ? element.content : level) - law;
    if (element.linear) {
      in_bonds_[element.energy] =
          Rational(1, 2) * in_bonds_.at(element.content) * in_bonds_.at(level);
    } else {
      in_bonds_.erase(element.energy);
      if (in_level) nonlinear_.push_back(on_bond(level).first);
    }
    add_start(given > Variable::Through ? element.content : level, start);
  }

  /// A solenoid or a plate capacitor. Its force is the slope of its co-energy.
  void add_two_port_store(std::size_t k) {
    const Element& element = generalised_.elements[k];
    const Terminals& own = element.ports[0];
    const Terminals& mover = element.ports[1];
    const Sym level = element.holds_charge() ? own.across : own.through;
    const Sym place = generalised_.signal_symbol();
    const Sym dummy = algebra_.dummy;
    const Sym law = element.linear ? substitute(element.value, {{dummy, place}}) * dummy
                                   : substitute(element.value, {{generalised_.mover, place}});
    const Sym content = substitute(law, {{dummy, level}});
    const Sym coenergy = element.linear ? Rational(1, 2) * content * level
                                        : closed(call(Function::Area, law, level));
    add_store({k, 0}, element.content, element.holds_charge() ? own.through : own.across, level)
        .law = element.content - content;
    add_store({k, 1}, place, mover.across, mover.through).law =
        mover.through + closed(partial(coenergy, place));
    add_start(place, element.gap);
    // A graph's `q0` is in the law, which counts the mover's place from there.
    const StateVariable& second = laws_.stores.back();
    if (const auto origin = attachment_.origins.find(second.vertex);
        origin != attachment_.origins.end()) {
      in_bonds_[place] -= on_bond(place).second * origin->second;
      starts_[second.symbol] += origin->second;
    }
    const std::size_t bond = attachment_.ends.at({k, 1}).bond;
    travels_[port_name(owner_of(bond, false), bond)] = second.symbol - starts_[second.symbol];
    const Sym both = in_bonds_.at(element.content) * in_bonds_.at(level);
    in_bonds_[element.energy] = element.linear ? Rational(1, 2) * both : both - in_bonds(coenergy);
    if (!element.linear) nonlinear_.push_back(on_bond(level).first);
    add_start(level, element.start ? element.start->second : algebra_.zero);
  }

  void add_source(const Element& element, std::size_t vertex) {
    const Terminals& ends = element.ports[0];
    const Sym imposed = element.law == Law::AcrossSource ? ends.across : ends.through;
    const Drive& drive = element.drive;
    Sym value = element.value;
    if (!element.role.empty() && !value.is(0) && !value.has(variables)) {
      const Rational sign = on_bond(imposed).second;
      Symbol symbol{.nature = Nature::Given,
                    .name = {as_name(element.name), element.shown.head, element.shown.subscript},
                    .unit = std::string(quantity(ends.domain, element.to()).unit),
                    .definition = sign * value,
                    .meaning = element.role};
      if (const double number = evaluate(symbol.definition); std::isfinite(number))
        symbol.value = number;
      value = sign * generalised_.symbol_table.add(std::move(symbol));
    }
    if (const auto given = symbols_in(value, variables); given.size() == 1 && !value.has(unknowns))
      laws_.inputs.push_back(given[0]);
    laws_.elements.push_back(
        {imposed - drive.gain * (drive.integrated ? rate(value) : value), vertex});
    if (!drive.integrated) return;
    in_bonds_[element.content] = drive.gain * (value - drive.origin);
    if (value.has(unknowns)) ++followers_;
  }

  /// A ratio that may be zero is never divided by.
  void add_coupling(const Element& element, std::size_t vertex) {
    const Terminals& first = element.ports[0];
    const Terminals& second = element.ports[1];
    const bool inverse = may_be_infinite(element.value);
    Sym ratio = inverse ? pow(element.value, -1) : element.value;
    if (!ratio.has(changing) && vanishes(ratio)) ratio = algebra_.zero;
    const auto state = [&](Sym left, Sym right) {
      laws_.structure.push_back({inverse ? ratio * left - right : left - ratio * right, vertex});
    };
    if (element.law == Law::Transformer) {
      state(first.across, second.across);
      state(second.through, -first.through);
    } else {
      state(second.across, first.through);
      state(first.across, -second.through);
    }
  }

  /// What is zero while `bounded` keeps its limits, and `push` is zero between them.
  static Sym limited(const Element& element, Sym bounded, Sym push) {
    if (const Sym lower = element.setting("min")) push = call(Function::Max, push, lower - bounded);
    if (const Sym upper = element.setting("max")) push = call(Function::Min, push, upper - bounded);
    return push;
  }

  /// Returns its state. Closing wins where both conditions hold.
  Sym add_latch(const Element& element) {
    const Sym state = add_symbol(
        Nature::Given, "closed", "sigma", element.name, element.name,
        fmt::format("1 while {} is closed, and 0 while it is open", quote(element.name)));
    laws_.latches.push_back(
        {state, call(Function::If, element.setting("closed"), algebra_.one,
                     call(Function::If, element.setting("opens"), algebra_.zero, state))});
    if (const Sym first = element.setting("closed0"); first && !vanishes(first))
      laws_.initial.emplace_back(state, algebra_.one);
    return state;
  }

  void add_resistor(const Element& element, std::size_t vertex) {
    const Terminals& ends = element.ports[0];
    const auto add = [&](Sym zero) { laws_.elements.push_back({zero, vertex}); };
    const auto remark = [&](const char* words) {
      laws_.remarks.push_back(fmt::format("For {}, {}.", quote(element.name), words));
    };
    if (element.law == Law::Loss) {
      const bool in_across = element.from == Variable::Across;
      const Sym variable = in_across ? ends.across : ends.through;
      const bool idle = element.linear && !element.value.has(changing) && vanishes(element.value);
      add((in_across ? ends.through : ends.across) -
          (idle ? algebra_.zero : substitute(law_of(element), {{algebra_.dummy, variable}})));
      (element.linear ? linear_ : nonlinear_).push_back(on_bond(variable).first);
    } else if (element.law == Law::Friction) {
      add(ends.through - element.setting("value") * call(Function::Sign, ends.across));
      nonlinear_.push_back(on_bond(ends.across).first);
      remark("the sign of a zero speed is whatever value from -1 to 1 keeps it zero");
    } else if (element.law == Law::Valve) {
      add(call(Function::Max, element.value * ends.across, -element.value * ends.through));
    } else if (element.law == Law::Stop) {
      const bool across = element.from == Variable::AcrossIntegral;
      add(limited(element, call(Function::Integral, across ? ends.across : ends.through),
                  across ? ends.through : ends.across));
      remark(
          "it pushes only at a limit, and an impact reverses the rate of what it bounds and scales "
          "that by the restitution");
    } else if (element.law == Law::Latch) {
      add(ends.across -
          call(Function::If, add_latch(element), element.setting("on"), element.setting("off")) *
              ends.through);
      linear_.push_back(on_bond(ends.through).first);
    } else {
      add(ends.through);
      add(limited(element, element.ports[1].across, element.value * ends.across));
    }
  }

  void add_element(std::size_t k) {
    const Element& element = generalised_.elements[k];
    if (element.law == Law::None) {
      generalised_.refuse(element.part, "has a state that is neither a momentum nor a displacement",
                          "leave it out, or give it a law with no memory");
    }
    const std::size_t vertex = attachment_.ends.at({k, 0}).vertex;
    if (element.is_store()) return add_one_port_store(k, vertex);
    if (element.is_source()) return add_source(element, vertex);
    if (element.law == Law::Solenoid || element.law == Law::Plate) return add_two_port_store(k);
    if (element.law == Law::Transformer || element.law == Law::Gyrator)
      return add_coupling(element, vertex);
    add_resistor(element, vertex);
  }

  void add_total_energy() {
    Sym sum = algebra_.zero;
    for (const Element& element : generalised_.elements) {
      if (!traits(element.ports[0].domain).has_power) continue;
      if (!in_bonds_.contains(element.energy)) return;
      sum += in_bonds_.at(element.energy);
    }
    in_bonds_[generalised_.totals[0]] = sum;
  }

  /// The junction that shares a bond's effort or flow, or else its plainest end.
  [[nodiscard]] std::size_t owner_of(std::size_t bond, bool effort) const {
    for (const std::size_t end : {graph_.bonds[bond].to, graph_.bonds[bond].from}) {
      if (graph_.vertices[end].kind == (effort ? bonds::Kind::Zero : bonds::Kind::One)) return end;
    }
    return plainest_end(bond);
  }

  /// The integral of a bond's variable, named after its owner. With `add`, a state is made for it
  /// if there is none yet.
  Sym integral_of(Sym variable, bool add) {
    const std::size_t bond = numbers_.at(variable) / 2;
    const bool momentum = numbers_.at(variable) == effort_of(bond);
    const std::size_t owner = owner_of(bond, momentum);
    const std::string port = port_name(owner, bond);
    if (!momentum && travels_.contains(port)) return travels_.at(port);
    const auto origin = momentum || !graph_.vertices[owner].is_junction()
                            ? attachment_.origins.end()
                            : attachment_.origins.find(owner);
    const Sym start = origin == attachment_.origins.end() ? algebra_.zero : origin->second;
    Sym& state = integrals_[{momentum, port}];
    if (!state && !add) return call(Function::Integral, variable);
    if (!state) {
      state = add_state(momentum, owner, bond);
      added_.push_back({state, variable, {}, {}, owner});
      starts_[state] = start;
    }
    return state - start;
  }

  Sym with_states(Sym e, bool add) {
    return rewrite(e, [&](Sym node) {
      if (!node.is(Function::Integral)) return Sym();
      const Sym integrand = with_states(node[0], add);
      return map_terms(integrand, [&](Sym term) {
        const auto [varying, constant] = split(term, changing);
        if (numbers_.contains(varying)) return constant * integral_of(varying, add);
        Sym& state = other_integrals_[varying];
        if (!state && !add) return integral(term);
        if (!state) {
          const std::string number = std::to_string(added_.size() + 1);
          state = generalised_.symbol_table.add({.nature = Nature::Coordinate,
                                                 .name = {"integral_" + number, "w", number},
                                                 .meaning = "an integral that a law reads"});
          added_.push_back({state, varying});
          starts_[state] = algebra_.zero;
        }
        return constant * state;
      });
    });
  }

  [[nodiscard]] Sym in_bonds(Sym e) const {
    const auto on_bonds = [&](Sym node) {
      if (!node.has(unknowns)) return node;
      const auto found =
          node.is(Shape::Symbol) ? in_bonds_.find(node.at_order(0)) : in_bonds_.end();
      return found == in_bonds_.end() ? Sym() : replace(node, found->first, found->second);
    };
    for (std::size_t pass = 0; pass <= followers_; ++pass) e = rewrite(e, on_bonds);
    return e;
  }

  void finish() {
    const auto restate = [&](Sym& law) {
      law = with_states(in_bonds(law), true);
      if (std::ranges::any_of(symbols_in(law, unknowns),
                              [](Sym each) { return each.symbol().name.code.empty(); }))
        throw InputError(
            "a law reads the energy of a store that is not linear, which no state gives",
            "write that energy as a formula in the store's content");
    };
    for (Relation& each : laws_.structure) restate(each.zero);
    for (Relation& each : laws_.elements) restate(each.zero);
    for (StateVariable& each : laws_.stores) restate(each.law);
    for (Latch& each : laws_.latches) restate(each.next);
    std::ranges::stable_sort(laws_.stores, {}, &StateVariable::vertex);
    laws_.stores.insert(laws_.stores.end(), added_.begin(), added_.end());
    list_starts();
    for (std::size_t k = 0; k < generalised_.network.probes.size(); ++k)
      laws_.probes.push_back(with_states(in_bonds(generalised_.probes[k]), false));
    laws_.loop_variables = nonlinear_;
    laws_.loop_variables.insert(laws_.loop_variables.end(), linear_.begin(), linear_.end());
  }

  GeneralisedNetwork& generalised_;
  const Attachment& attachment_;
  Algebra& algebra_;
  const bonds::BondGraph& graph_;
  BondLaws laws_;
  Values in_bonds_;  // for each symbol of the generalised network
  std::unordered_map<Sym, std::size_t, Hash> numbers_;  // of the bonds' variables
  std::vector<Sym> nonlinear_;                          // the variables that such laws are in
  std::vector<Sym> linear_;
  Values starts_;  // of the contents, or else of the efforts or flows, of the stores
  std::map<std::string, Sym> travels_;  // the integrals that the movers of two-port stores hold
  std::map<std::pair<bool, std::string>, Sym> integrals_;
  Values other_integrals_;
  std::vector<StateVariable> added_;  // for those two
  std::size_t followers_ = 0;  // sources whose contents read signals, which must be restated too
};

}  // namespace

BondLaws bond_laws(GeneralisedNetwork& generalised, const Attachment& attachment, bool numbered) {
  return LawWriter(generalised, attachment).run(numbered);
}

}  // namespace galvo::conversion
