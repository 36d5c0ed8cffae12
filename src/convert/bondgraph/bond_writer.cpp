#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "convert/analogue/rescale.hpp"
#include "convert/bondgraph/bond_structure.hpp"
#include "convert/source_text.hpp"
#include "convert/tags.hpp"
#include "convert/writers.hpp"
#include "netlist/bondgraph/bond_file.hpp"
#include "symbolic/print/script.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

bool is_circuit(const Terminals& ends) { return effort_is_across(ends.domain); }

/// A variable as a bond graph calls it.
Quantity bond_quantity(Domain domain, Variable variable) {
  Quantity named = quantity(domain, variable);
  const std::size_t k = static_cast<std::size_t>(variable) ^ (effort_is_across(domain) ? 0U : 1U);
  named.name = std::array{"effort", "flow", "momentum", "displacement"}.at(k);
  named.symbol = std::array{"e", "f", "p", "q"}.at(k);
  return named;
}

class BondWriter {
 public:
  explicit BondWriter(GeneralisedNetwork& generalised)
      : generalised_(generalised), source_(generalised), structure_(bond_structure(generalised)) {}

  Written run(const std::string& title) {
    take_signs();
    name_signals();
    name_displacements();
    for (std::size_t k = 0; k < graph().vertices.size(); ++k) add_vertex(k);
    const bonds::Causality causality = bonds::assign_causality(graph());
    for (std::size_t k = 0; k < graph().bonds.size(); ++k) add_bond(k, causality.stroke_at_head[k]);
    Written result = source_.finish("bondgraph", title, {});
    result.report = describe(causality);
    return result;
  }

 private:
  [[nodiscard]] bonds::BondGraph& graph() { return structure_.graph; }

  [[nodiscard]] Sym sign(Place place, Variable variable) const {
    const auto& lead = structure_.leads[place.element][place.port];
    return generalised_.algebra.number(
        (variable == Variable::Across) == is_circuit(generalised_.at(place)) ? lead.effort
                                                                             : lead.flow);
  }

  /// Restates each port in the variables of its bond. A two-port keeps the convention that both its
  /// ports absorb power, so the through variable of its second is minus the bond's.
  void take_signs() {
    rescale(generalised_, [&](Place place) -> std::optional<Rescaling> {
      const bool outward =
          place.port == 1 && generalised_.elements[place.element].law < Law::Solenoid;
      const Sym through = sign(place, Variable::Through);
      return Rescaling{sign(place, Variable::Across), outward ? -through : through, false,
                       generalised_.at(place).domain};
    });
    Values outward;
    for (const Element& element : generalised_.elements) {
      if (element.ports.size() == 2 && element.law < Law::Solenoid)
        outward[element.ports[1].through] = -element.ports[1].through;
    }
    generalised_.restate(outward);
  }

  /// The integral of a velocity is written as a displacement, which a steady state keeps.
  void name_displacements() {
    std::unordered_set<Sym, Hash> integrated;
    generalised_.apply([&](Sym e) {
      for (const Sym each : find_all(e, [](Sym node) { return node.is(Function::Integral); }))
        integrated.insert(each);
      return e;
    });
    Values displacements;
    for (const Place place : integrated.empty() ? std::vector<Place>() : generalised_.places()) {
      const Element& element = generalised_.elements[place.element];
      const Terminals& ends = generalised_.at(place);
      const Sym moved = call(Function::Integral, ends.across);
      if (!has_position(ends.domain) || !integrated.contains(moved)) continue;
      const std::size_t junction =
          graph().bonds[structure_.leads[place.element][place.port].bond].other(place.element);
      const auto origin = structure_.origins.find(junction);
      const bool at_junction = origin != structure_.origins.end();
      // The displacement of a store's second port holds its start.
      if (!at_junction && (element.law == Law::Solenoid || element.law == Law::Plate)) continue;
      const Sym symbol = generalised_.signal_symbol();
      SourceText::name(symbol,
                       fmt::format("displacement({}{})",
                                   at_junction ? graph().vertices[junction].name : element.name,
                                   at_junction || place.port == 0 ? "" : ", 2"),
                       quantity(ends.domain, Variable::AcrossIntegral).unit);
      displacements[moved] = at_junction ? symbol - origin->second : symbol;
      if (at_junction) placed_.insert(junction);
    }
    generalised_.apply([&](Sym e) { return substitute(e, displacements); });
  }

  void name_signals() {
    source_.name_energies();
    for (const Element& element : generalised_.elements) {
      for (std::size_t k = 0; k < element.ports.size(); ++k) {
        const Terminals& ends = element.ports[k];
        const auto name = [&](Sym symbol, Variable variable) {
          const Quantity what = bond_quantity(ends.domain, variable);
          SourceText::name(symbol,
                           fmt::format("{}({}{})", what.name, element.name, k == 0 ? "" : ", 2"),
                           what.unit);
        };
        name(ends.across, Variable::Across);
        name(ends.through, Variable::Through);
        if (k == 0)
          name(element.content,
               element.holds_charge() ? Variable::ThroughIntegral : Variable::AcrossIntegral);
      }
    }
  }

  [[nodiscard]] static Attribute ratio_of(const Element& element, bonds::Kind kind) {
    const auto effort = [&](std::size_t k) {
      return quantity(element.ports[k].domain,
                      is_circuit(element.ports[k]) ? Variable::Across : Variable::Through)
          .dimension;
    };
    const Sym value = modulus_of(element);
    const Dimension dimension =
        effort(0) / (kind == bonds::Kind::TF ? effort(1) : si::watt / effort(1));
    if (kind == bonds::Kind::GY && may_be_infinite(value))
      return {"conductance", pow(value, -1), dimension.pow(-1)};
    return {"value", value, dimension};
  }

  [[nodiscard]] std::vector<Attribute> attributes_of(const Element& element,
                                                     bonds::Kind kind) const {
    const Domain domain = element.ports[0].domain;
    const auto named = [&](Variable variable) { return bond_quantity(domain, variable); };
    const auto variable = [&](std::string_view symbol) {
      return *std::ranges::find(all_variables, symbol,
                                [&](Variable each) { return named(each).symbol; });
    };
    if (kind > bonds::Kind::R) return {ratio_of(element, kind)};
    if (element.is_source())
      return source_attributes(element,
                               element.drive.integrated ? bonds::integral_law(kind) : "value");
    const Variable to = variable(kind == bonds::Kind::R ? "e" : kind == bonds::Kind::C ? "q" : "p");
    const Dimension dimension =
        named(to).dimension / named(variable(kind == bonds::Kind::C ? "e" : "f")).dimension;
    std::vector<Attribute> all;
    if (element.ports.size() == 2) {
      const Quantity moved = bond_quantity(element.ports[1].domain, Variable::AcrossIntegral);
      SourceText::name(generalised_.mover, std::string(moved.symbol), moved.unit);
      if (element.linear) {
        all.push_back({kind == bonds::Kind::I ? "inductance" : "capacitance", element.value,
                       dimension, moved});
      } else {
        all.push_back({"flux", element.value, named(to).dimension, named(element.from)});
      }
      if (!element.gap.is(0)) all.push_back({"q0", element.gap, moved.dimension});
    } else if (const Sym value = coefficient_for(element, to)) {
      all.push_back({"value", value, dimension});
    } else {
      all.push_back({named(element.to()).name, law_of(element), named(element.to()).dimension,
                     named(element.from)});
    }
    if (!element.start || starts_unasked(element)) return all;
    const auto [given, start] = *element.start;
    const bool level =
        given <= Variable::Through &&
        (!element.linear || element.value.has(changing) || element.ports.size() == 2);
    const char* const name = kind == bonds::Kind::C ? (level ? "e0" : "q0") : level ? "f0" : "p0";
    all.push_back({name, level || given > Variable::Through ? start : content_at(element, start),
                   named(level ? given : to).dimension});
    return all;
  }

  /// The attributes of a friction, a stop, a valve, a switch or an op-amp.
  void put_limits(const Element& element, SourceText::Item& item) {
    if (element.law == Law::Valve)
      item.attributes.emplace_back("valve", element.value.negative() ? "reverse" : "forward");
    if (element.law == Law::Amplifier)
      item.attributes.emplace_back("amplifier", element.value.negative() ? "inverting" : "direct");
    if (element.law == Law::Stop &&
        bond_quantity(element.ports[0].domain, element.from).symbol == "p")
      item.attributes.emplace_back("bounds", "momentum");
    std::vector<Attribute> all = limit_attributes(element, generalised_.algebra.zero);
    if (element.law == Law::Friction) all[0].name = "friction";
    source_.put(element, all);
  }

  void add_bond(std::size_t k, bool stroke_at_head) {
    const auto [from, to] = graph().bonds[k];
    auto& attributes = source_.add("bond").attributes;
    attributes = {{"from", graph().vertices[from].name},
                  {"to", graph().vertices[to].name},
                  {"stroke", stroke_at_head ? "to" : "from"}};
    if (graph().vertices[from].is_junction() || graph().vertices[to].is_junction()) return;
    const std::size_t port = graph().vertices[to].bonds[0] == k ? 0 : 1;
    attributes.emplace_back("domain", traits(generalised_.at({to, port}).domain).name);
  }

  void add_vertex(std::size_t k) {
    const bonds::Vertex& vertex = graph().vertices[k];
    const Element* const element = vertex.is_junction() ? nullptr : &generalised_.elements[k];
    const std::string comment = element == nullptr ? ""
                                : element->role.empty()
                                    ? generalised_.network.describe(element->part)
                                    : element->role;
    SourceText::Item& item =
        source_.add(std::string(bonds::tags.at(static_cast<std::size_t>(vertex.kind))), comment);
    auto& attributes = item.attributes;
    attributes.emplace_back("name", vertex.name);
    if (element == nullptr) {
      attributes.emplace_back("type", vertex.kind == bonds::Kind::Zero ? "0" : "1");
      attributes.emplace_back("domain", galvo::describe(only(structure_.domains[k])));
      const Dimension length = quantity(structure_.domains[k], Variable::AcrossIntegral).dimension;
      if (placed_.contains(k))
        attributes.emplace_back("q0", source_.formula(structure_.origins.at(k), length));
    } else if (element->law == Law::Valve || element->law >= Law::Friction) {
      put_limits(*element, item);
    } else {
      source_.put(*element, attributes_of(*element, vertex.kind));
    }
  }

  std::string describe(const bonds::Causality& causality) {
    const auto list = [&](const std::vector<std::size_t>& some) {
      std::vector<std::string> names;
      names.reserve(some.size());
      for (const std::size_t k : some)
        names.push_back(quote(render::escape(graph().vertices[k].name, render::Script::Unicode)));
      names.erase(std::unique(names.begin(), names.end()), names.end());
      return join_words(names);
    };
    std::vector<std::size_t> modulated;
    for (std::size_t k = 0; k < generalised_.elements.size(); ++k) {
      if (const Sym value = generalised_.elements[k].value; value && value.has(unknowns))
        modulated.push_back(k);
    }
    std::string text = fmt::format("The model is of order {}.\n", causality.order);
    text += causality.derivative.empty()
                ? "No store has derivative causality.\n"
                : "The sources and the other stores decide " + list(causality.derivative) +
                      ", in derivative causality.\n";
    text += causality.loops.empty()
                ? "The bonds form no algebraic loop.\n"
                : "There is an algebraic loop through " + list(causality.loops) + ".\n";
    if (modulated.empty()) return text;
    return text + "That leaves out the signals that modulate " + list(modulated) +
           ", which may add loops or states.\n";
  }

  static constexpr std::array all_variables = {Variable::Across, Variable::Through,
                                               Variable::AcrossIntegral, Variable::ThroughIntegral};

  GeneralisedNetwork& generalised_;
  SourceText source_;
  BondStructure structure_;
  std::set<std::size_t> placed_;  // the junctions whose displacements are read
};

}  // namespace

Written write_bond_graph(GeneralisedNetwork& generalised, const std::string& title) {
  return BondWriter(generalised).run(title);
}

}  // namespace galvo::conversion
