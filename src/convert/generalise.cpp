#include <algorithm>
#include <map>
#include <set>

#include "convert/line_laws.hpp"
#include "convert/reading.hpp"
#include "model/body_signals.hpp"
#include "model/coupled_coils.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

/// The points of a linear table of one argument are written out, so that the result stands alone,
/// and a slope is written in steps.
Sym without_tables(Sym e) {
  Algebra& algebra = e.algebra();
  return rewrite(e, [&](Sym node) {
    if (node.is(Function::Surface) && algebra.waveforms[node->tag].orders != std::array{0, 0}) {
      throw InputError("the result needs the slope of table " +
                           quote(algebra.waveforms[node->tag].name) + ", which cannot be written",
                       "write it as a formula, or as a linear table of one argument");
    }
    if (!node.is(Function::Slope) && !(node.is(Function::Wave) && node->operands.size() == 1))
      return Sym();
    const Curve& curve = *algebra.waveforms[node->tag].curve;
    const auto number = [&](double value) { return algebra.number(Rational::of(value)); };
    std::vector<Sym> points = {without_tables(node[0])};
    Sym slope = algebra.zero;
    for (std::int64_t k = 0; k < std::ssize(curve.x); ++k) {
      const auto place = static_cast<std::size_t>(k);
      const Sym x = number(static_cast<double>(curve.x[place]));
      points.insert(points.end(), {x, number(curve.y[place])});
      if (node.is(Function::Slope))
        slope += number(curve.slope(k + 1) - curve.slope(k)) * call(Function::Step, points[0] - x);
    }
    if (node.is(Function::Slope)) return slope;
    algebra.waveforms[node->tag].name = "pwl";
    return algebra.call(Function::Wave, points, node->tag);
  });
}

void require_no_filter(GeneralisedNetwork& generalised) {
  generalised.apply([](Sym e) {
    if (!contains(e, is_filter)) return e;
    throw InputError(
        "a delayed() or a laplace() is no formula in the states of a bond graph",
        "leave out --states; or for a laplace(), 'galvo statespace' gives the matrices");
  });
}

class Reader {
 public:
  Reader(GeneralisedNetwork& generalised, const Treatment& how)
      : generalised_(generalised),
        network_(generalised.network),
        algebra_(generalised.algebra),
        how_(how),
        reading_{generalised} {
    reading_.reader = [this](std::uint32_t index) {
      const Signal read = network_.signals[index];
      const bool named = read.type == Signal::Type::Named || read.type == Signal::Type::Previous;
      return named ? named_signal(read) : reading_.stand_in(read);
    };
  }

  void run() {
    name_attributes();
    find_positions();
    reading_.ports.resize(network_.parts.size());
    generalised_.elements.reserve(network_.parts.size());
    for (const CoupledCoils& group : find_coupled_coils(network_)) {
      if (is_intact(group.inductors.front()) && !how_.uncouple) continue;
      read_coupled_coils(reading_, group.inductors, group.couplings);
      uncoupled_.insert(group.inductors.begin(), group.inductors.end());
      uncoupled_.insert(group.couplings.begin(), group.couplings.end());
    }
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (!uncoupled_.contains(part)) read_part(part);
    }
    read_mechanism(reading_);
    read_energies(reading_);
    std::ranges::stable_sort(generalised_.elements, {}, &Element::part);
    for (const std::uint32_t probe : generalised_.symbol_table.formulas().probes) {
      generalised_.probes.push_back(generalised_.symbol_table.convert(
          generalised_.symbol_table.pool()[probe],
          [&](Expr each) { return reading_.reader(each.index()); }));
    }
    add_named_signals();
    mark_only_source();
    add_witnesses();
    const Routes routes = find_routes();
    Values signals;
    // NOLINTNEXTLINE(modernize-loop-convert): one signal may ask for more
    for (std::size_t k = 0; k < reading_.wanted.size(); ++k) {
      const auto [symbol, wanted] = reading_.wanted[k];
      signals[symbol] = signal(routes, wanted);
    }
    // A signal may be a formula that reads others.
    for (int depth = 0; depth < 3; ++depth) generalised_.restate(signals);
    generalised_.apply(without_tables);
    if (how_.in_states) require_no_filter(generalised_);
  }

 private:
  void name_attributes() {
    reading_.terms.reserve(network_.parts.size());
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (!network_.type(part).is(Behaviour::Transistor) &&
          (!network_.type(part).terminals.empty() || network_.type(part).ports.size() > 2)) {
        generalised_.refuse(part, "has inner nodes or shared terminals, so it has no counterpart",
                            "write it as controlled sources and parts with one or two ports");
      }

      reading_.terms.emplace_back(generalised_.symbol_table, part, Statement::Natural);
    }
    for (const bool linking : {false, true}) {
      for (PartId part = 0; part < network_.part_count(); ++part) {
        if ((network_.type(part).wiring == Wiring::Linking) == linking)
          reading_.terms[part].name_attributes(reading_.reader, reading_.terms);
      }
    }
  }

  Sym formula(std::optional<std::uint32_t> id) {
    SymbolTable& table = generalised_.symbol_table;
    return id ? table.convert(table.pool()[*id],
                              [&](Expr each) { return reading_.reader(each.index()); })
              : Sym();
  }

  Sym named_signal(const Signal& read) {
    SymbolTable& table = generalised_.symbol_table;
    if (!how_.in_states) return table.named_signal(read.a, read.type == Signal::Type::Previous);
    const NamedSignal& named = network_.named[read.a];
    if (named.written_out) return formula(table.formulas().named[read.a].value);
    throw InputError({network_.sources.diagnostic(
        Severity::Error, named.where,
        "signal " + quote(named.name) + (named.is_sampled() ? " is sampled" : " reads itself") +
            ", so it is no formula in the states of a bond graph",
        "leave out --states, and the equations list it as it is")});
  }

  void add_named_signals() {
    SymbolTable& table = generalised_.symbol_table;
    for (std::uint32_t k = 0; !how_.in_states && k < network_.named.size(); ++k) {
      const Formulas::Named& written = table.formulas().named[k];
      generalised_.named.push_back({table.named_signal(k), formula(written.value),
                                    formula(written.period), formula(written.offset),
                                    formula(written.initial)});
    }
  }

  void find_positions() {
    auto& positions = generalised_.positions;
    for (NodeId node = 0; node < generalised_.nodes.size(); ++node)
      positions.push_back(algebra_.number(Rational::of(network_.position(node))));
    for (PartId part = 0; part < network_.part_count(); ++part) {
      const Sym given = reading_.attribute(part, "x0");
      if (!given || network_.type(part).wiring == Wiring::Derived) continue;
      const NodeId node = network_.port(part, 0).first;
      if (!(std::abs(evaluate(given) - network_.position(node)) >
            1e-12 * std::abs(network_.position(node))))
        positions[node] = given;
    }
  }

  /// A model's only source is its input with no need to name it. That must stay so beside the
  /// sources that stand for a solenoid's force.
  void mark_only_source() {
    std::vector<Element*> own;
    bool added = false;
    for (Element& element : generalised_.elements) {
      if (element.is_source() && element.role.empty()) own.push_back(&element);
      added = added || (element.is_source() && !element.role.empty());
    }
    if (!added || own.size() != 1) return;
    if (Drive& drive = own[0]->drive; !drive.ac || drive.ac.is(0)) {
      drive.ac = algebra_.one;
      drive.phase = {};
    }
  }

  void add_witnesses() {
    constexpr std::size_t most = 24;
    for (const Element& element : generalised_.elements) {
      const bool whole = element.role.empty() || uncoupled_.contains(element.part);
      if (!element.is_store() || !whole || generalised_.witnesses.size() == most) continue;
      const bool across = element.law == Law::AcrossStore;
      const auto [a, b] = network_.port(element.part, 0);
      generalised_.witnesses.emplace_back(
          across ? Signal{Signal::Type::Across, a, b}
                 : Signal{Signal::Type::Through, element.part, 0},
          quantity(element.ports[0].domain, across ? Variable::Across : Variable::Through));
      const PortSignals& port = reading_.ports[element.part][0];
      generalised_.probes.push_back(across ? port.across : port.through);
    }
    for (const NodeId node : network_.coordinates) {
      if (generalised_.witnesses.size() == most) break;
      const Signal velocity{Signal::Type::Across, node, ground};
      generalised_.witnesses.emplace_back(velocity,
                                          quantity(network_.domains[node], Variable::Across));
      generalised_.probes.push_back(reading_.stand_in(velocity));
    }
  }

  /// A coupled coil stores only its own share, which none of its pieces does.
  Sym stored(PartId part) {
    if (const auto own = reading_.energies.find(part); own != reading_.energies.end())
      return own->second;
    const auto current = [&](PartId coil) {
      return call(Function::Sqrt, reading_.attribute(coil, "value")) *
             reading_.ports[coil][0].through;
    };
    if (uncoupled_.contains(part) && network_.type(part).wiring != Wiring::Linking)
      return Rational(1, 2) * pow(current(part), 2);
    if (uncoupled_.contains(part))
      return reading_.attribute(part, "k") * current(network_.port(part, 0).first) *
             current(network_.port(part, 1).first);
    Sym sum = algebra_.zero;
    for (const Element& element :
         std::ranges::equal_range(generalised_.elements, part, {}, &Element::part))
      sum += element.energy;
    return sum;
  }

  /// That of a part that is copied is still its own, whatever it stores.
  Sym loss(PartId part) {
    if (const auto own = reading_.losses.find(part); own != reading_.losses.end())
      return own->second;
    Sym sum = algebra_.zero;
    for (const Element& element :
         std::ranges::equal_range(generalised_.elements, part, {}, &Element::part)) {
      if (element.law == Law::None && network_.type(part).stores_and_loses()) {
        sum = generalised_.signal_symbol();
        sum.symbol().name.code = "loss(" + element.name + ")";
        sum.symbol().unit = "W";
      } else if (!element.is_store()) {
        sum += element.ports[0].across * element.ports[0].through;
      }
    }
    return sum;
  }

  [[nodiscard]] bool is_intact(PartId part) const {
    return std::ranges::all_of(network_.signature(part).ports, [&](PortUse port) {
      return (only(port.domain) & how_.intact) != 0;
    });
  }

  void read_part(PartId part) {
    const ComponentType& type = network_.type(part);
    if ((type.wiring == Wiring::Named && !is_intact(part)) || type.wiring == Wiring::Derived ||
        type.is(Behaviour::Branch))
      return;
    if (type.is(Behaviour::Transistor)) return read_transistor(reading_, part);
    Element element = reading_.begin(part);
    if (is_intact(part)) {
      element.original.emplace();
      for (const AttributeSpec& spec : type.attributes)
        element.original->push_back(reading_.attribute(part, spec.name));
    }
    if (type.is(Behaviour::Line)) return read_line(reading_, part, std::move(element), how_);
    if (read_limit(reading_, part, element, how_)) return;
    if (element.ports.size() == 2) {
      read_two_port(reading_, part, std::move(element), is_intact(part) || how_.whole_fields);
    } else if (element.ports.empty()) {
      generalised_.add(std::move(element));
    } else if (const auto& limit = reading_.terms[part].energies().limit;
               limit && limit->kind == LimitKind::Valve && !element.original) {
      const Sym resistance = reading_.attribute(part, "on");
      const bool ideal = !resistance || vanishes(resistance);
      read_valve(reading_, part, std::move(element), !how_.valves && !(ideal && how_.limits));
    } else {
      read_one_port(reading_, part, std::move(element));
    }
  }

  struct Routes {
    std::map<Place, Sym> gaps;  // the displacement across each port whose state holds it
    Paths held;                 // over those
    Paths all;
  };

  /// What a port's displacement is at the start.
  [[nodiscard]] Sym first_gap(const Terminals& ends) const {
    return generalised_.first_gap(ends.a, ends.b);
  }

  /// Springs and sources of position hold their displacements, and a lever or a gear of constant
  /// ratio passes a held one on to its other side.
  [[nodiscard]] Routes find_routes() const {
    const std::vector<Place> all = generalised_.places();
    std::map<Place, Sym> gaps;
    std::vector<Place> held;
    std::vector<Place> levers;
    for (const Place place : all) {
      const Element& element = generalised_.elements[place.element];
      if (element.holds_displacement()) {
        gaps[held.emplace_back(place)] =
            element.content + element.gap - (element.start ? element.start->second : algebra_.zero);
      } else if (element.law == Law::Transformer && !element.value.has(changing) &&
                 !vanishes(element.value) && has_position(element.ports[0].domain) &&
                 has_position(element.ports[1].domain)) {
        levers.push_back(place);
      }
    }
    for (std::size_t known = 0; known != held.size();) {
      known = held.size();
      const Paths paths(generalised_, held);
      const auto gap = [&](const Terminals& ends) {
        return paths(ends.a, ends.b, [&](Place each) { return gaps.at(each); });
      };
      for (const Place place : levers) {
        const Terminals& other = generalised_.at({place.element, 1 - place.port});
        const Sym passed = gap(generalised_.at(place)) ? Sym() : gap(other);
        if (!passed) continue;
        const Sym ratio = pow(generalised_.elements[place.element].value, place.port == 0 ? 1 : -1);
        gaps[held.emplace_back(place)] =
            first_gap(generalised_.at(place)) + ratio * (passed - first_gap(other));
      }
    }
    return {gaps, {generalised_, held}, {generalised_, all}};
  }

  /// A displacement is taken over ports that hold it, if there are enough of those. It then has
  /// the right value in a run from the steady state too.
  Sym between(const Routes& routes, NodeId a, NodeId b, bool integrated) {
    const auto share = [&](Place place) {
      const Terminals& ends = generalised_.at(place);
      if (!integrated) return ends.across;
      const auto held = routes.gaps.find(place);
      return held != routes.gaps.end() ? held->second : integral(ends.across) + first_gap(ends);
    };
    if (const Sym found = integrated ? routes.held(a, b, share) : Sym()) return found;
    if (const Sym found = routes.all(a, b, share)) return found;
    // The two are on different islands, each of which is measured from its own reference.
    const auto level = [&](NodeId node) {
      for (const NodeId root : network_.references) {
        if (const Sym found = routes.all(node, root, share))
          return integrated ? found + generalised_.positions[root] : found;
      }
      return routes.all(node, ground, share);
    };
    return level(a) - level(b);
  }

  Sym signal(const Routes& routes, const Signal& wanted) {
    using enum Signal::Type;
    const auto [type, a, b] = wanted;
    if (type <= AcrossIntegral) return between(routes, a, b, type == AcrossIntegral);
    if (type >= TotalStored) {
      const auto k = static_cast<std::size_t>(type) - static_cast<std::size_t>(TotalStored);
      return generalised_.totals.at(k) + reading_.surplus.at(k);
    }
    if (type == Point) return reading_.terms[a].values[BodySignal::of_signal(wanted).detail];
    if (type == Stored) return stored(a);
    Sym sum = algebra_.zero;
    if (type == Loss) return loss(a);
    for (std::uint32_t k = 0; type == Power && k < reading_.ports[a].size(); ++k) {
      if (b == absent || b == k) sum += reading_.ports[a][k].across * reading_.ports[a][k].through;
    }
    if (type == Power) return sum;
    // The reaction of a constraint is at its one port, and is zero if that constraint is redundant.
    if (b == absent) return reading_.ports[a].empty() ? sum : reading_.ports[a][0].through;
    const PortSignals& port = reading_.ports[a][b];
    if (type == Through) return port.through;
    if (type == Linkage) return port.across_integral ? port.across_integral : integral(port.across);
    return port.through_integral ? port.through_integral : integral(port.through);
  }

  GeneralisedNetwork& generalised_;
  const Network& network_;
  Algebra& algebra_;
  Treatment how_;
  Reading reading_;
  std::set<PartId> uncoupled_;  // the coils and couplings that were taken apart
};

}  // namespace

Sym Reading::attribute(PartId part, std::string_view name) const {
  const std::size_t k = generalised.network.type(part).find(name);
  const auto& ids = generalised.symbol_table.formulas().parts[part].attributes;
  if (k == ids.size()) return {};
  const auto& id = ids[k];
  if (!id) return {};
  return terms[part].values[k] ? terms[part].values[k]
                               : terms[part].convert(generalised.symbol_table.pool()[*id],
                                                     {{}, {generalised.mover}}, reader);
}

Element Reading::begin(PartId part) {
  const Network& network = generalised.network;
  Element element{std::string(network.part_names[part]), part};
  const auto& uses = network.signature(part).ports;
  for (std::size_t k = 0; k < uses.size() && network.type(part).wiring < Wiring::Linking; ++k) {
    const auto [a, b] = network.port(part, k);
    // Whether a coordinate slides or turns may have been decided after this part was read.
    const bool moves = has_position(uses[k].domain) && a != b;
    const Terminals& ends = element.ports.emplace_back(
        generalised.terminals(a, b, moves ? network.domains[std::max(a, b)] : uses[k].domain));
    ports[part].push_back({ends.across, ends.through});
    element.gap = generalised.first_gap(a, b);
  }
  return element;
}

Sym Reading::displacement(PartId part, std::size_t port) {
  const auto [a, b] = generalised.network.port(part, port);
  return stand_in({Signal::Type::AcrossIntegral, a, b});
}

Sym Reading::stand_in(Signal signal) {
  return wanted.emplace_back(generalised.algebra.add_symbol({.nature = Nature::Given}), signal)
      .first;
}

GeneralisedNetwork generalise(SymbolTable& symbol_table, const Treatment& how) {
  GeneralisedNetwork generalised(symbol_table);
  Reader(generalised, how).run();
  return generalised;
}

}  // namespace galvo::conversion
