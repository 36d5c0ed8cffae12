#include "model/attributes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "expr/number.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/formula_store.hpp"
#include "model/notation.hpp"
#include "model/open_loop.hpp"
#include "model/outline.hpp"
#include "model/source_input.hpp"
#include "physics/port_domains.hpp"

namespace galvo {
namespace {

/// Whether it gives a variable of its part's port outright, as a source or an initial value does.
bool is_level(const ComponentType& type, const AttributeSpec& spec) {
  if (type.is_source()) return spec.name != "gain";
  return spec.need == Need::AtMostOne || spec.role == Role::Position || spec.role == Role::Speed ||
         type.is(Behaviour::Hold) || type.is(Behaviour::Branch);
}

class AttributeBinder {
 public:
  AttributeBinder(Netlist::Id element, PartId part, Scope& scope, const Layout& layout)
      : element_(element),
        part_(part),
        scope_(scope),
        layout_(layout),
        context_(scope.context()),
        network_(context_.network),
        type_(*layout.types[part]) {}

  Attributes run() {
    texts_.reserve(type_.attributes.size());
    for (const auto& spec : type_.attributes)
      texts_.push_back(spec.need == Need::Internal ? std::nullopt
                                                   : context_.netlist.find(element_, spec.name));
    for (Override& set : context_.overrides) apply_override(set);
    find_dials();
    Attributes values(texts_.size());
    if (type_.is_source()) read_source(values);
    if (type_.wiring >= Wiring::Named) reporting([&] { read_notation(values); });
    for (std::size_t k = 0; k < texts_.size(); ++k) {
      const auto& text = texts_[k];
      if (type_.attributes[k].is_second_node) values[k] = second_node();
      if (!text || is_text(type_.attributes[k])) continue;
      reporting([&] {
        values[k] = bind(type_.attributes[k], *text);
        if (network_.outline && type_.attributes[k].need == Need::OneOf) keep_definition(*text);
      });
      context_.lone_ks.in_level = false;
    }
    check_needs(values);
    if (context_.report.failed()) return values;
    Attributes formulas = context_.formulas != nullptr ? bind_formulas(values) : Attributes();
    if (opens_loop()) {
      NamedSignals::Value law{values[law_], formulas.empty() ? Expr() : formulas[law_]};
      context_.loop_gain =
          inject_test(context_, network_.part_names[part_], context_.netlist.span(element_), law);
      values[law_] = law.solved;
      if (!formulas.empty()) formulas[law_] = law.written;
    }
    if (context_.formulas != nullptr) context_.formulas->add_part(part_, std::move(formulas));
    return values;
  }

 private:
  [[nodiscard]] std::string title() const {
    if (network_.graph) return network_.graph->describe(network_.part_names[part_]);
    return fmt::format("{} {}", type_.tag, quote(network_.part_names[part_]));
  }

  [[nodiscard]] bool opens_loop() const {
    const std::string& name = network_.options.loop;
    return !name.empty() && type_.is_source() && !context_.loop_gain &&
           network_.order.same(name, network_.part_names[part_]);
  }

  template <class Action>
  void reporting(const Action& action) {
    try {
      action();
    } catch (const ParseError& mistake) {
      if (!mistake.message.empty())
        context_.report.error(mistake.where, title() + ": " + mistake.message, mistake.help);
    }
  }

  static bool is_text(const AttributeSpec& spec) {
    return spec.role == Role::Structure || spec.role == Role::Notation;
  }

  void read_notation(Attributes& values) {
    turns_ = spread_notation(type_, texts_, values, scope_);
    SignalNames names(scope_, layout_);
    append_turns(turns_, scope_, names, values);
  }

  /// Lets a law read its part's own variables, and a potential its body's place, by bare names.
  void enter(const AttributeSpec& spec, SignalNames& names) {
    if (spec.role == Role::Law) names.enter_law(part_, spec);
    const std::size_t k = spec.role == Role::Geometry ? type_.find("body") : texts_.size();
    if (k == texts_.size()) return;
    const auto& target = texts_[k];
    if (!target) throw ParseError{};
    try {
      names.enter_body(static_cast<PartId>(body(*target, names).value()));
    } catch (const ParseError&) {
      throw ParseError{};  // that attribute reports it
    }
  }

  Expr second_node() {
    const NodeId node = network_.port(part_, 0).second;
    if (node == ground) return context_.scratch.constant(0);
    network_.signals.push_back({Signal::Type::Across, node});
    return context_.scratch.symbol(Kind::Input,
                                   static_cast<std::uint32_t>(network_.signals.size() - 1));
  }

  /// Between two nodes, and in an amplitude, a temperature is a difference.
  void check_celsius(const AttributeSpec& spec, const Typed& value, Excerpt text) const {
    if (!value.celsius || value.level == Level::Unknown) return;
    const bool difference = spec.name == "ac" || (!input_ && spec.measure.kelvin == 0 &&
                                                  network_.port(part_, 0).second != ground);
    if (value.level == (difference ? Level::Difference : Level::Absolute)) return;
    throw ParseError{text.span(),
                     difference
                         ? "a value in °C is absolute, but this is a difference of temperatures"
                         : "a value in °C in this could be absolute or a difference",
                     "write each difference in kelvin, as in 25 degC - 10 K"};
  }

  /// The attribute that `--set PART=...` means: what a source imposes, or else the first.
  [[nodiscard]] std::size_t main_attribute() const {
    for (std::size_t k = 0; k < texts_.size(); ++k) {
      const Role role = type_.attributes[k].role;
      if (texts_[k] && (role == Role::Drive || type_.attributes[k].signed_value)) return k;
    }
    return 0;
  }

  /// Finds which law a source has, and the quantity of its value. An empty law has no value.
  void read_source(Attributes& values) {
    law_ = main_attribute();
    if (const auto& text = texts_[law_]; text && trim(text->text).empty()) texts_[law_].reset();
    const std::size_t k = type_.find("input");
    const auto name = std::exchange(texts_[k], std::nullopt);
    if (!name) return;
    input_ = find_quantity(trim(name->text));
    if (input_) {
      values[k] = context_.scratch.constant(static_cast<double>(*input_));
      return;
    }
    std::vector<std::string> names;
    for (const DomainTraits& domain : domain_table) {
      for (const Quantity& each : domain.quantities) names.push_back(quote(each.name));
    }
    context_.report.error(name->span(), title() + ": " + quote(name->text) + " is not a quantity",
                          "write " + join_words(names, "or"));
  }

  [[nodiscard]] Dimension dimension_in(const AttributeSpec& spec, Domain first, Domain last) const {
    if (!type_.is_source()) return spec.measure.in(first, last);
    const Quantity imposed = quantity(first, variable_of(type_.attributes[law_]));
    return source_dimension(spec, imposed, input_ ? numbered_quantity(*input_) : imposed);
  }

  [[nodiscard]] bool begins_with_name(std::string_view key) const {
    const auto name = network_.part_names[part_];
    return network_.order.same(key.substr(0, name.size()), name);
  }

  /// The attribute that an option's `key` names, if it is one of this part's.
  [[nodiscard]] std::optional<std::size_t> named_by(std::string_view key) const {
    const auto name = network_.part_names[part_];
    if (!begins_with_name(key) || texts_.empty()) return std::nullopt;
    const bool whole = key.size() == name.size();
    if (!whole && (key[name.size()] != '.' || network_.part_names.find(key))) return std::nullopt;
    const std::size_t k = whole ? main_attribute() : type_.find(key.substr(name.size() + 1));
    if (k == texts_.size() || type_.attributes[k].need == Need::Internal ||
        type_.attributes[k].role == Role::Structure)
      return std::nullopt;
    return k;
  }

  void find_dials() {
    for (auto each = context_.dials.lower_bound(network_.part_names[part_]);
         each != context_.dials.end() && begins_with_name(each->first); ++each) {
      const auto k = each->second->on_parameter ? std::nullopt : named_by(each->first);
      if (!k) continue;
      each->second->found = true;
      dials_.emplace_back(&type_.attributes[*k], each->second);
    }
  }

  void keep_definition(Excerpt text) {
    std::string storage;
    network_.outline->definitions[part_] = scope_.expand(text, storage).text;
  }

  void apply_override(Override& set) {
    const auto named = set.sets_parameter ? std::nullopt : named_by(set.name.text);
    if (!named) return;
    const std::size_t k = *named;
    const Need need = type_.attributes[k].need;
    for (std::size_t other = 0; other < texts_.size(); ++other) {
      if (need <= Need::AtMostOne && type_.attributes[other].need == need) texts_[other].reset();
    }
    // A source that is given a new value has it in every analysis.
    if (const std::size_t dc = type_.find("dc"); dc < texts_.size() && k == main_attribute())
      texts_[dc].reset();
    texts_[k] = set.value;
    set.used = true;
  }

  Expr bind(const AttributeSpec& spec, Excerpt text) {
    SignalNames names(scope_, layout_);
    if (spec.role == Role::Body) return body(text, names);
    if (spec.role == Role::Condition) return scope_.condition(text, names);
    if (spec.role == Role::Equation) return equation(text, names);
    enter(spec, names);
    const bool fixed =
        spec.role == Role::Constant || spec.role == Role::Position || spec.role == Role::Speed;
    const auto bind_to = [&](const Place& place) {
      if (const auto number = plain_number(text.text))
        return Typed{context_.scratch.constant(*number)};
      return fixed ? scope_.constant_varying(text, place) : scope_.bind_varying(text, place, names);
    };
    context_.lone_ks.in_level = is_level(type_, spec);
    const Dimension place = dimension(spec, text, bind_to);
    const Typed bound = bind_to(place);
    if (place == si::kelvin) check_celsius(spec, bound, text);
    Expr formula = bound.value;
    for (const auto& [turned, dial] : dials_) {
      if (turned != &spec) continue;
      formula = context_.turn(*dial, formula);
      dial->dimension = place;
      dial->positive =
          spec.range != Bounds::Any || (spec.role == Role::Value && !spec.signed_value);
    }
    const Expr value =
        only_gives_numbers(spec) ? context_.current(formula) : context_.fixed(formula);
    check_range(spec, value, text);
    if (spec.name == "phase") check_phase(value, text);
    if (spec.measure.kelvin == 1 && spec.measure.across == 0) check_warmth(value, text);
    if (spec.role == Role::Position) set_position(value, text);
    if (spec.role == Role::Speed) network_.speeds[network_.port(part_, 0).first] = value.value();
    if (spec.role == Role::Value && !spec.signed_value && value.is_constant() &&
        value.value() < 0) {
      context_.report.warning(
          text.span(),
          fmt::format("{}: {} is negative", title(), network_.graph ? "its value" : spec.summary),
          "such a part gives out energy, and the model may be unstable");
    }
    return formula;
  }

  /// Whether nothing but its sign matters until the equations are assembled.
  [[nodiscard]] bool only_gives_numbers(const AttributeSpec& spec) const {
    const bool poses = type_.is_source() && !layout_.coordinates.empty() &&
                       type_.attributes[law_].name == "position";
    return spec.role <= Role::Constant && spec.range != Bounds::Fraction && spec.name != "min" &&
           spec.name != "max" && spec.name != "phase" && type_.wiring != Wiring::Linking && !poses;
  }

  /// SPICE and most people count a phase in degrees, and more than a turn is seldom meant.
  void check_phase(Expr value, Excerpt text) {
    const double angle = value.value();
    if (std::abs(angle) <= 2 * std::numbers::pi || !scope_.is_bare_number(text)) return;
    throw ParseError{
        text.span(),
        fmt::format("the phase {0} reads two ways: as {1:g} degrees, and as {1:g} radians",
                    quote(text.text), angle),
        fmt::format("write '{0:g} deg' or '{0:g} rad'", angle)};
  }

  /// SPICE and datasheets give a semiconductor's temperature in °C.
  void check_warmth(Expr value, Excerpt text) {
    constexpr double hottest_in_celsius = 200;
    if (!value.is_constant() || value.value() > hottest_in_celsius) return;
    if (value.value() > 0 && !scope_.is_bare_number(text)) return;
    throw ParseError{text.span(),
                     fmt::format("a temperature with no unit is in kelvin, so this is {:g} °C",
                                 value.value() - celsius_zero),
                     "write its unit, as in '27 degC' or '77 K'"};
  }

  Attributes bind_formulas(Attributes values) {
    for (std::size_t k = 0; k < texts_.size(); ++k) {
      const AttributeSpec& spec = type_.attributes[k];
      const auto& text = texts_[k];
      if (input_ && spec.name == "input") values[k] = {};
      if (!text || spec.role == Role::Body || is_text(spec)) continue;
      FormulaNames names(scope_, *context_.formulas);
      enter(spec, names);
      if (spec.role == Role::Condition) {
        values[k] = scope_.condition(*text, names);
      } else if (spec.role == Role::Equation) {
        values[k] = equation(*text, names);
      } else {
        values[k] =
            scope_.bind(*text, dimension_in(spec, first_domain(), last_domain()), names).value;
      }
    }
    values.resize(texts_.size());
    FormulaNames names(scope_, *context_.formulas);
    append_turns(turns_, scope_, names, values);
    return values;
  }

  [[nodiscard]] Domain first_domain() const { return layout_.domain(network_, part_, 0); }
  [[nodiscard]] Domain last_domain() const {
    return layout_.domain(network_, part_, type_.ports.size() - 1);
  }

  /// On a coordinate that may be a length or an angle, the unit that is written decides.
  template <class Bind>
  Dimension dimension(const AttributeSpec& spec, Excerpt text, const Bind& bind_to) {
    const Domain last = last_domain();
    Dimension result = dimension_in(spec, first_domain(), last);
    if (const NodeId node = network_.port(part_, 0).first; layout_.undecided.contains(node)) {
      const Dimension turning = dimension_in(spec, domain_of_motion(true), last);
      const Dimension sliding = dimension_in(spec, domain_of_motion(false), last);
      const Typed given =
          bind_to(sliding == si::metre && text.text.ends_with('m') ? Place(sliding) : Place());
      if (given.written() && given.dimension == turning && turning != sliding) {
        network_.domains[node] = domain_of_motion(true);
        result = turning;
      }
    }
    if (result == si::hertz && spec.name != "gain") check_speed(text);
    const bool per_speed = (spec.measure.across != 0 && is_angle(first_domain())) ||
                           (spec.measure.second_across != 0 && is_angle(last));
    if (per_speed && !type_.is_source() && spec.role != Role::Drive && !plain_number(text.text))
      check_per_speed(text);
    return result;
  }

  static void check_range(const AttributeSpec& spec, Expr value, Excerpt text) {
    if (spec.range == Bounds::Any) return;
    const double x = value.value();
    if (x > 0 ? spec.range != Bounds::Fraction || x <= 1 : x == 0 && spec.range != Bounds::Positive)
      return;
    const char* const bound = spec.range == Bounds::Positive ? "above zero" : "zero or more";
    throw ParseError{text.span(),
                     fmt::format("{} must be {}", spec.summary,
                                 spec.range == Bounds::Fraction ? "from 0 to 1" : bound),
                     "check its sign and its size"};
  }

  /// The body's number among the parts.
  Expr body(Excerpt text, const SignalNames& names) {
    std::string storage;
    const PartId part = names.part(scope_.expand(text, storage));
    if (layout_.types[part]->is(Behaviour::Body)) return context_.scratch.constant(part);
    throw ParseError{text.span(), quote(text.text) + " is not a body",
                     "on a node or a coordinate, use a <force-source> or a <torque-source>"};
  }

  Expr equation(Excerpt text, SignalNames& names) {
    const auto sign = text.text.find('=');
    const auto rest = text.text.find_first_not_of('=', sign);
    if (rest == std::string_view::npos)
      throw ParseError{text.span(), "an equation needs two sides",
                       "write it as in equation=\"x^2 + y^2 = l^2\""};
    const Typed left = scope_.bind(text.sub(text.text.substr(0, sign)), {}, names);
    const Place place = left.written() ? Place(left.dimension) : Place();
    const Expr difference =
        left.value - scope_.bind(text.sub(text.text.substr(rest)), place, names).value;
    if (!difference.has(uses(Kind::Input)))
      throw ParseError{text.span(), "the equation holds no coordinate",
                       "write it in coordinates, or in x() of nodes and bodies"};
    return difference;
  }

  /// A datasheet's "3000 1/min" counts turns, but as a plain unit it would count radians.
  void check_speed(Excerpt text) {
    const auto unit = scope_.unit_of(text);
    if (!unit || unit->is_angular() || unit->dimension != si::hertz) return;
    if (unit->size() == 1 && to_lower(unit->spelling) != "hz") return;
    throw ParseError{text.span(),
                     quote(text.text) + " reads two ways: as turns and as radians in that time",
                     "write the speed in rpm, rev/s or rad/s"};
  }

  /// As in a datasheet's "mV/min^-1".
  void check_per_speed(Excerpt text) {
    for (const Unit& unit : scope_.units_in(text)) {
      if (unit.is_angular() || unit.dimension == si::hertz || unit.dimension == si::second)
        continue;
      if (unit.spelling.find("min") == std::string::npos &&
          to_lower(unit.spelling).find("hz") == std::string::npos)
        continue;
      throw ParseError{
          text.span(),
          quote(unit.spelling) + " reads two ways: with turns and with radians in that time",
          "write the speed in it as rpm, rev/s or rad/s, as in mV/rpm"};
    }
  }

  void set_position(Expr value, Excerpt text) {
    const NodeId node = network_.port(part_, 0).first;
    const double earlier =
        node == ground ? 0 : network_.positions.emplace(node, value.value()).first->second;
    if (earlier != value.value()) {
      throw ParseError{
          text.span(),
          fmt::format("node {} already starts at {:g}", quote(network_.node_names[node]), earlier),
          "a node has one position: give 'x0' on only one of its parts"};
    }
  }

  void check_some_given(const Attributes& values) {
    const auto& specs = type_.attributes;
    const auto first = std::ranges::find(specs, Need::AtLeastOne, &AttributeSpec::need);
    bool some = first == specs.end();
    for (std::size_t k = 0; k < specs.size(); ++k)
      some = some || (specs[k].need == Need::AtLeastOne && texts_[k]);
    if (!some) report_missing(*first, alternatives(Need::AtLeastOne));
    const std::size_t low = type_.find("min");
    if (low < specs.size() && values[low] && values[low + 1] &&
        values[low].value() >= values[low + 1].value()) {
      context_.report.error(context_.netlist.span(element_),
                            title() + ": 'min' must be below 'max'", "swap them, or leave one out");
    }
  }

  void check_needs(Attributes& values) {
    check_some_given(values);
    std::size_t given = 0;
    std::size_t choices = 0;
    std::size_t starts = 0;
    for (std::size_t k = 0; k < texts_.size(); ++k) {
      const AttributeSpec& spec = type_.attributes[k];
      if (spec.need == Need::Required && !texts_[k]) report_missing(spec, {});
      if (const auto& text = texts_[k]; text && spec.need == Need::AtMostOne && ++starts == 2) {
        context_.report.error(text->span(), title() + " has two initial values",
                              "give only one: the other follows from it");
      }
      if (spec.need != Need::OneOf) continue;
      ++choices;
      if (const auto& text = texts_[k]; text && ++given == 2) {
        context_.report.error(text->span(), title() + " has more than one law",
                              "give only one of " + alternatives());
      }
    }
    if (given > 0 || choices == 0) return;
    if (!type_.is_source())
      return report_missing(type_.attributes.front(), choices > 1 ? alternatives() : "");
    values[law_] = context_.scratch.constant(0);
    network_.blanks.push_back(
        {std::string(network_.part_names[part_]), context_.netlist.span(element_), true});
  }

  [[nodiscard]] std::string alternatives(Need need = Need::OneOf) const {
    std::vector<std::string> names;
    for (const auto& spec : type_.attributes) {
      if (spec.need == need) names.push_back(quote(spec.name));
    }
    return join_words(names, "or");
  }

  void report_missing(const AttributeSpec& spec, const std::string& choices) {
    const Netlist& netlist = context_.netlist;
    std::size_t known = type_.wiring > Wiring::Linking ? 1 : 2;
    for (const auto& text : texts_) known += text ? 1U : 0U;
    if (!type_.side_terminals.empty() && netlist.find(element_, type_.side_terminals)) ++known;
    if (takes_domains(type_) && netlist.find(element_, "domains")) ++known;
    if (netlist.attribute_count(element_) > known) return;  // a misspelt one has been reported
    context_.report.error(
        netlist.span(element_),
        fmt::format("{} has no {}", title(), choices.empty() ? quote(spec.name) : choices),
        fmt::format("add {}=\"...\": {}", spec.name, spec.summary));
  }

  Netlist::Id element_;
  PartId part_;
  Scope& scope_;
  const Layout& layout_;
  Context& context_;
  Network& network_;
  const ComponentType& type_;
  std::vector<std::optional<Excerpt>> texts_;
  std::vector<std::pair<const AttributeSpec*, Dial*>> dials_;
  std::vector<WrittenTurn> turns_;
  std::size_t law_ = 0;               // of a source
  std::optional<std::size_t> input_;  // the number of the quantity that its `input` names
};

}  // namespace

Attributes bind_attributes(Netlist::Id element, PartId part, Scope& scope, const Layout& layout) {
  return AttributeBinder(element, part, scope, layout).run();
}

}  // namespace galvo
