#include "netlist/bondgraph/element_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/binder.hpp"
#include "netlist/bondgraph/signal_calls.hpp"
#include "physics/stop_tags.hpp"
#include "units/units.hpp"

namespace galvo::bonds {
namespace {

/// The part that an element with one port becomes.
std::string_view tag_for(Kind kind, Domain domain, bool grounded) {
  const DomainTags& tags = traits(domain).tags;
  const bool across = (kind == Kind::Se || kind == Kind::C) == effort_is_across(domain);
  if (kind == Kind::R) return tags.loss;
  if (kind <= Kind::Sf) return across ? tags.across_source : tags.through_source;
  if (!across) return tags.through_store;
  return grounded ? tags.grounded_store : tags.across_store;
}

/// A law in which the variable `from` is called `to`.
std::string with_name(std::string_view law, std::string_view from, const char* to, Span where) {
  return map_names(law, [&](std::string_view word, std::optional<std::string_view> argument) {
    if (!argument && word == to) {
      throw ParseError{
          where, fmt::format("this law is in '{}', and cannot also use the name '{}'", from, to),
          "rename that parameter"};
    }
    return !argument && word == from ? std::optional<std::string>(to) : std::nullopt;
  });
}

/// Whether a formula reads neither time nor a signal.
bool is_constant(const Syntax& syntax) {
  return syntax.form != Syntax::Form::Signal &&
         !(syntax.form == Syntax::Form::Name && syntax.word == "t") &&
         !(syntax.form == Syntax::Form::Call && syntax.word != "sqrt") &&
         std::ranges::all_of(syntax.operands, is_constant);
}

class PartWriter {
 public:
  PartWriter(const PlacedGraph& placed, bool for_study, SignalRestater& signals,
             LoweredNetlist& out)
      : placed_(placed),
        graph_(placed.file.graph),
        for_study_(for_study),
        signals_(signals),
        out_(out) {}

  void add_part(std::size_t k) {
    const Vertex& vertex = graph_.vertices[k];
    if (std::ranges::any_of(limit_keys, [&](std::string_view key) { return placed_.has(k, key); }))
      return add_limit(k);
    require_one_law(k);
    if (!vertex.is_element()) return add_coupling(k);
    if (vertex.bonds.size() == 2) return add_varying_store(k);
    const Domain domain = placed_.file.domains[vertex.bonds[0]];
    const std::string_view tag =
        tag_for(vertex.kind, domain, placed_.nodes_of(k, 0).ends_with(" 0"));
    if (tag.empty()) {
      throw ParseError{placed_.span(k),
                       fmt::format("I {} is {}, but nothing in that domain has inertia",
                                   quote(vertex.name), traits(domain).name),
                       "its stores are C elements"};
    }
    const bool named = tag.ends_with("spring") && name_compliance(k, domain);
    out_.begin(tag, placed_.span(k).start, vertex.name, placed_.nodes_of(k, 0));
    if (vertex.kind <= Kind::Sf) return put_drive(k, *find_component(tag));
    if (named) {
      out_.put("value", "1 / " + vertex.name);
    } else {
      put_value(k, "value", tag.ends_with("spring") ? "1 / ({})" : "{}");
    }
    for (const LawName& law : law_names) {
      const auto text = law.kind == vertex.kind ? placed_.find(k, law.attribute) : std::nullopt;
      if (!text) continue;
      const auto [key, formula] = signals_.law(tag, domain, law.variable, *text);
      out_.put(key, formula, text->start);
    }
    if (vertex.kind == Kind::C || vertex.kind == Kind::I) put_starts(k, domain);
  }

 private:
  void require_one_law(std::size_t k) const {
    const Kind kind = graph_.vertices[k].kind;
    std::vector<std::string_view> laws = {"value"};
    if (kind <= Kind::Sf) laws.push_back(integral_law(kind));
    if (kind == Kind::GY) laws.emplace_back("conductance");
    for (const LawName& law : law_names) {
      if (law.kind == kind) laws.push_back(law.attribute);
    }
    std::vector<std::string> all;
    std::vector<std::string> given;
    for (const std::string_view law : laws) {
      all.push_back(quote(law));
      if (placed_.find(k, law)) given.push_back(quote(law));
    }
    const std::string title = describe(graph_.vertices[k]);
    if (given.size() > 1)
      throw ParseError{placed_.span(k), title + " has more than one law",
                       "give only one of " + join_words(given)};
    if (given.empty() && kind > Kind::Sf)
      throw ParseError{placed_.span(k), title + " has no law", "give it " + join_words(all, "or")};
  }

  void put_value(std::size_t vertex, std::string_view key, const char* pattern = "{}") {
    if (const auto value = placed_.find(vertex, placed_.main_key(vertex)))
      out_.put(key, fmt::format(fmt::runtime(pattern), signals_.restated(*value)), value->start);
  }

  void add_coupling(std::size_t k) {
    const Vertex& vertex = graph_.vertices[k];
    const std::size_t first = placed_.is_reversed(k) ? 1 : 0;
    const Domain near = placed_.file.domains[vertex.bonds[first]];
    const Domain far = placed_.file.domains[vertex.bonds[1 - first]];
    if (vertex.kind == Kind::GY || near != far) {
      placed_.require_power(k, near);
      placed_.require_power(k, far);
    }
    const bool transformer =
        (vertex.kind == Kind::TF) == (effort_is_across(near) == effort_is_across(far));
    const std::string_view tag = transformer ? coupling_tag(near, far) : "gyrator";
    out_.begin(tag, placed_.span(k).start, vertex.name,
               placed_.nodes_of(k, first) + " " + placed_.nodes_of(k, 1 - first));
    out_.put_domains(tag, near, far);
    // Neither law is ever divided by, since it may pass through zero.
    const bool resistance =
        effort_is_across(placed_.file.domains[vertex.bonds[0]]) == (placed_.main_key(k) == "value");
    put_value(k, transformer || resistance ? "value" : "conductance",
              !transformer && first == 1 ? "-({})" : "{}");
  }

  void put_drive(std::size_t k, const ComponentType& type) {
    const bool integral = placed_.main_key(k) != "value";
    const auto law = std::ranges::find(type.attributes, integral ? 1 : 0,
                                       [](const AttributeSpec& each) { return each.measure.time; });
    const auto value = placed_.find(k, placed_.main_key(k));
    out_.put(law->name, value ? signals_.restated(*value) : "", value ? value->start : 0);
    for (const std::string_view key : source_options) {
      if (const auto text = placed_.find(k, key))
        out_.put(key, std::string(text->text), text->start);
    }
  }

  /// The part that has an R's law, and the attribute that only chooses that part.
  [[nodiscard]] std::pair<std::string_view, std::string_view> limit_part(std::size_t k) const {
    const Domain domain = placed_.file.domains[graph_.vertices[k].bonds[0]];
    if (placed_.has(k, "amplifier")) return {"op-amp", "amplifier"};
    if (placed_.has(k, "friction")) return {"friction", ""};
    if (placed_.has(k, "valve")) return {traits(domain).tags.valve, "valve"};
    if (!placed_.has(k, "min") && !placed_.has(k, "max")) return {"switch", ""};
    const bool momentum = placed_.is_second_word(k, "bounds", "displacement", "momentum");
    return {stop_tag(domain, variable_for(momentum ? "p" : "q", domain)), "bounds"};
  }

  /// An R that is a friction, a stop, a valve, a switch or an op-amp.
  void add_limit(std::size_t k) {
    const Vertex& vertex = graph_.vertices[k];
    const auto [tag, chooser] = limit_part(k);
    const ComponentType* const type = find_component(tag);
    for (const std::size_t bond : vertex.bonds) {
      const Domain domain = placed_.file.domains[bond];
      if (type != nullptr && (type->ports[0].fits & only(domain)) != 0) continue;
      throw ParseError{
          placed_.span(k),
          fmt::format("{} cannot have this law on a bond that is {}", describe(vertex),
                      traits(domain).name),
          "a friction is mechanical, a valve electrical or fluid, and an amplifier or a "
          "stop on a momentum electrical; a TF of 1 joins two domains"};
    }
    const auto& site = placed_.site(k, vertex.bonds[0]);
    out_.begin(tag, placed_.span(k).start, vertex.name,
               (placed_.is_turned(k) ? site.b + " " + site.a : placed_.nodes_of(k, 0)) +
                   (vertex.amplifier ? " " + placed_.nodes_of(k, 1) : ""));
    const Netlist::Id element = placed_.file.elements[k];
    for (std::size_t place = 0; place < placed_.written.attribute_count(element); ++place) {
      const Excerpt key = placed_.written.attribute(element, place).key;
      const std::string word = to_lower(key.text);
      const std::string own = word == "friction" && tag == "friction" ? "value" : word;
      if (word == "name" || word == "domain" || word == chooser) continue;
      if (word == "value" || type->find(own) == type->attributes.size()) {
        throw ParseError{key.span(), describe(vertex) + " has more than one law",
                         fmt::format("give {} to an R of its own", quote(key.text))};
      }
      const Excerpt text = placed_.find(k, word).value_or(Excerpt{});
      out_.put(own, signals_.restated(text), text.start);
    }
  }

  /// A store whose value is a law in the displacement of its second port.
  void add_varying_store(std::size_t k) {
    const bool coil = graph_.vertices[k].kind == Kind::I;
    const Domain domain = placed_.file.domains[graph_.vertices[k].bonds[0]];
    const auto types = catalogue();
    const auto type = std::ranges::find_if(types, [&](const ComponentType& each) {
      return each.is(coil ? Behaviour::VaryingThroughStore : Behaviour::VaryingAcrossStore) &&
             (each.ports[0].fits & only(domain)) != 0;
    });
    if (type == types.end()) {
      throw ParseError{placed_.span(k),
                       fmt::format("the first bond of a store with two ports cannot be {} here",
                                   traits(domain).name),
                       "it may be electrical, or magnetic for a C"};
    }
    out_.begin(type->tag, placed_.span(k).start, graph_.vertices[k].name,
               placed_.nodes_of(k, 0) + " " + placed_.nodes_of(k, 1));
    const bool map = placed_.has(k, "flux");
    const char* const key = map ? "flux" : coil ? "inductance" : "capacitance";
    const Excerpt law = placed_.find(k, key).value_or(Excerpt{});
    const auto start = placed_.start_displacement(k);
    const std::string text =
        signals_.restated(law, "q", start ? fmt::format("(x + {})", *start) : "x");
    // An air gap is given by its reluctance, the inverse of this law.
    const std::string_view own = map ? key : type->attributes.front().name;
    out_.put_translated(own,
                        map          ? with_name(text, "f", "i", law.span())
                        : own == key ? text
                                     : "1 / (" + text + ")",
                        law);
    if (const auto level = placed_.find(k, coil ? "f0" : "e0"))
      out_.put(coil ? "i0" : "v0", std::string(level->text), level->start);
    if (const auto momentum = placed_.find(k, "p0"))
      throw ParseError{momentum->span(), "a store with two ports takes no 'p0'",
                       "give 'f0' or 'e0' for its first port, and 'q0' for its second"};
  }

  void put_starts(std::size_t k, Domain domain) {
    const bool holds_q = graph_.vertices[k].kind == Kind::C;
    const bool circuit = effort_is_across(domain);
    const auto content = placed_.find(k, holds_q ? "q0" : "p0");
    const auto level = placed_.find(k, holds_q ? "e0" : "f0");
    if (content && level)
      throw ParseError{level->span(), describe(graph_.vertices[k]) + " has two initial values",
                       "give only one: the other follows from it"};
    if (const auto wrong =
            !circuit && holds_q && level ? level : placed_.find(k, holds_q ? "p0" : "q0"))
      throw ParseError{
          wrong->span(), describe(graph_.vertices[k]) + " cannot start from that",
          holds_q ? "give 'q0', its displacement" : "give 'p0', its momentum, or 'f0', its flow"};
    const bool backward = placed_.site(k, graph_.vertices[k].bonds[0]).across < 0;
    const auto counted = [&](Excerpt text) {
      return fmt::format(fmt::runtime(backward ? "-({})" : "{}"), text.text);
    };
    if (content && !circuit && holds_q)
      out_.put("length", "-" + placed_.start_displacement(k).value_or("0"), content->start);
    const auto put_start = [&](std::string_view letter, Excerpt text) {
      const Quantity what = quantity(domain, variable_for(letter, domain));
      if (what.initial.empty()) {
        throw ParseError{text.span(),
                         fmt::format("a {} store takes no initial value", traits(domain).name),
                         "remove it, and start from the steady state"};
      }
      out_.put(what.initial, counted(text), text.start);
    };
    if (content && (circuit || !holds_q)) put_start(holds_q ? "q" : "p", *content);
    if (level) put_start(holds_q ? "e" : "f", *level);
  }

  /// Makes a parameter of a compliance that is a plain number, so that its name keeps that meaning
  /// in the equations. A study needs the same of any constant. False if it makes none.
  bool name_compliance(std::size_t k, Domain domain) {
    const std::string& name = graph_.vertices[k].name;
    const auto value = placed_.find(k, "value");
    if (!value || !is_name(name) || name == "t" || name == "pi" || placed_.is_parameter(name))
      return false;
    const Syntax syntax =
        parse_expression(*value, [&](std::string_view word) { return placed_.is_parameter(word); });
    const bool number =
        syntax.form == Syntax::Form::Number && (!syntax.ambiguous || syntax.unit.first_is_usual);
    if (!number && !(for_study_ && syntax.form != Syntax::Form::Number && is_constant(syntax)))
      return false;
    const Dimension compliance = quantity(domain, Variable::AcrossIntegral).dimension /
                                 quantity(domain, Variable::Through).dimension;
    if (const auto unit = number ? Names().unit_of(syntax) : std::nullopt;
        unit && unit->dimension == compliance.pow(-1)) {
      throw ParseError{
          value->span(),
          "the value of C " + quote(name) + " is a stiffness, but must be a compliance",
          fmt::format("write value=\"1 / ({})\"", value->text)};
    }
    out_.open("param", placed_.span(k).start);
    out_.put("name", name);
    out_.put("value", std::string(value->text), value->start);
    return true;
  }

  const PlacedGraph& placed_;
  const BondGraph& graph_;
  bool for_study_;
  SignalRestater& signals_;
  LoweredNetlist& out_;
};

}  // namespace

void add_element_part(const PlacedGraph& placed, std::size_t k, bool for_study,
                      SignalRestater& signals, LoweredNetlist& out) {
  PartWriter(placed, for_study, signals, out).add_part(k);
}

}  // namespace galvo::bonds
