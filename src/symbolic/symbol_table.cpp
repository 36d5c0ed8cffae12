#include "symbolic/symbol_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/rewrite.hpp"
#include "expr/surface.hpp"
#include "expr/syntax.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/source_input.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::symbolic {
namespace {

const Formulas& formulas_of(const Network& network) {
  if (network.formulas) return *network.formulas;
  throw InputError(
      fmt::format("the model has {} parts, which is past the limit of {} for work in symbols",
                  network.parts.size(), limits::symbolic_parts),
      "take a few sections of it; 'ac' gives the response of the whole");
}

/// So that products read m g l, R C and L C.
int rank_of(const std::optional<Dimension>& dimension) {
  using namespace si;
  static constexpr std::array order = {kilogram,
                                       kilogram * metre.pow(2),
                                       newton / metre,
                                       newton * second / metre,
                                       ohm,
                                       ohm * second,
                                       second / ohm,
                                       metre / second.pow(2),
                                       metre};
  const auto* const found = dimension ? std::ranges::find(order, *dimension) : order.end();
  if (found != order.end()) return 2 * static_cast<int>(found - order.begin()) + 2;
  return dimension == volt || dimension == ampere || dimension == newton ? 20 : 15;
}

/// A parameter with no unit is taken for what its first letter usually stands for.
std::optional<Dimension> usual_dimension(std::string_view name) {
  using namespace si;
  static constexpr std::array<std::pair<std::string_view, Dimension>, 7> letters = {
      {{"mM", kilogram},
       {"kK", newton / metre},
       {"R", ohm},
       {"L", ohm * second},
       {"C", second / ohm},
       {"g", metre / second.pow(2)},
       {"ldr", metre}}};
  for (const auto& [first, dimension] : letters) {
    if (first.find(name[0]) != std::string_view::npos) return dimension;
  }
  return std::nullopt;
}

/// The letter that a textbook has for an attribute.
std::string letter_for(std::string_view attribute) {
  static const std::map<std::string_view, const char*> letters = {
      {"mass", "m"},     {"inertia", "I"},     {"length", "l"}, {"stiffness", "k"},
      {"damping", "c"},  {"capacitance", "C"}, {"is", "I"},     {"on", "Ron"},
      {"off", "Roff"},   {"fx", "Fx"},         {"fy", "Fy"},    {"fz", "Fz"},
      {"torque", "tau"}, {"gx", "g"},          {"gy", "g"},     {"gz", "g"}};
  const auto found = letters.find(attribute);
  return found == letters.end() ? std::string(attribute) : found->second;
}

std::size_t count_names(Sym e) {
  const auto found = symbols_in(e, bit(Nature::Constant));
  return found.size() - static_cast<std::size_t>(std::ranges::count(found, e.algebra().pi));
}

/// A multiple of one parameter says more than a name of its own would, and may cancel.
bool is_multiple(Sym e) { return count_names(e) == 1 && e->size <= 2 && !e.has(changing); }

/// The argument of `sign`, which the binder writes as (x > 0) + step(x) - 1.
Expr signed_argument(Expr e) {
  const bool is_sign = e.op() == Op::Sub && e[1].is(1) && e[0].op() == Op::Add &&
                       e[0][0].op() == Op::Positive && e[0][1].op() == Op::Step &&
                       e[0][0][0] == e[0][1][0];
  return is_sign ? e[0][0][0] : Expr();
}

/// The `q0` of a vertex, if a parameter of this name holds one.
std::optional<GraphNames::Own> graph_start(const GraphNames& names, std::string_view parameter) {
  const bonds::BondFile& file = names.seating.file;
  for (const std::size_t k : names.seating.started) {
    const bonds::Vertex& vertex = file.graph.vertices[k];
    if (bonds::start_parameter(vertex) != parameter) continue;
    const Domain domain = file.domains[vertex.bonds.back()];
    const bool second = !vertex.is_junction() && vertex.bonds.size() == 2;
    return GraphNames::Own{
        .subscript = vertex.name + (second ? ",2,0" : ",0"),
        .meaning = "'q0' of " + bonds::describe(vertex),
        .unit = quantity(domain, effort_is_across(domain) ? Variable::ThroughIntegral
                                                          : Variable::AcrossIntegral)
                    .unit};
  }
  return std::nullopt;
}

}  // namespace

std::string unit_for(const Dimension& dimension) {
  return dimension == si::joule ? "N*m" : unit_name(dimension);
}

std::string as_name(std::string text) {
  if (is_name(text)) return text;
  std::ranges::replace_if(text, [](char c) { return !is_ascii_letter(c) && !is_digit(c); }, '_');
  return is_name(text) ? text : "n_" + text;
}

SymbolTable::SymbolTable(const Network& network, Spelling spelling)
    : network_(network),

      spelling_(std::move(spelling)),
      algebra_(spelling_.numbers),
      pool_(formulas_of(network).pool),
      codes_{"t", "pi"},
      parameters_(formulas().parameters.size()) {
  algebra_.allow(limits::algebra_steps_a_part * network.parts.size());
  codes_.insert(spelling_.reserved.begin(), spelling_.reserved.end());
  // The user's own names are served first.
  for (const NamedSignal& each : network.named)
    signal_codes_.push_back(distinct(as_name(each.name)));
  for (const auto& each : formulas().parameters) {
    parameter_codes_.push_back(each.definition || each.blank ? distinct(as_name(each.name)) : "");
    parameter_is_free_.push_back(each.blank ||
                                 std::ranges::count(spelling_.keep, parameter_codes_.back()) > 0 ||
                                 (each.definition && follows_free(pool_[*each.definition])));
  }
  for (const auto& [argument, where] : formulas().rounded) {
    if (!follows_free(pool_[argument])) continue;
    throw InputError({network.sources.diagnostic(
        Severity::Error, where,
        "this rounds a parameter that is kept or has no value, and no formula can hold that",
        "give it a value and do not keep it, or make the rounded number a parameter of its own")});
  }
}

bool SymbolTable::follows_free(Expr e) const {
  return std::ranges::any_of(symbols_of(e, uses(Kind::Parameter)),
                             [&](Expr each) { return parameter_is_free_[each.index()]; });
}

bool SymbolTable::holds_free(Sym e) const {
  return std::ranges::any_of(free_,
                             [&](const FreeValue& each) { return mentions(e, each.symbol); });
}

double SymbolTable::generic_value(Sym e) const {
  return evaluate(e, [&](Sym leaf) {
    if (const auto found = generic_.find(leaf); found != generic_.end()) return found->second;
    const bool defined = leaf.is(Shape::Symbol) && !leaf.symbol().value && leaf.symbol().definition;
    return defined ? generic_value(leaf.symbol().definition) : evaluate(leaf);
  });
}

Sym SymbolTable::constant_of(PartId part, std::string_view attribute) {
  const auto id = formulas().parts[part].attributes[network_.type(part).find(attribute)];
  return id && follows_free(pool_[*id])
             ? convert(pool_[*id])
             : algebra_.number(Rational::of(network_.value(part, attribute)));
}

Sym SymbolTable::start_of(NodeId node, Role role) {
  const bool placed = role == Role::Position;
  const auto& given = placed ? network_.positions : network_.speeds;
  const double number = given.contains(node) ? given.at(node) : 0;
  std::optional<std::uint32_t> formula;
  for (PartId part = 0; part < network_.part_count() && given.contains(node); ++part) {
    const auto& specs = network_.type(part).attributes;
    const auto spec = std::ranges::find(specs, role, &AttributeSpec::role);
    if (spec == specs.end() || network_.port(part, 0).first != node) continue;
    if (const auto id = formulas().parts[part].attributes[spec - specs.begin()]) formula = id;
  }
  if (placed && formulas().about.contains(node)) formula = formulas().about.at(node);
  const Expr written = formula ? pool_[*formula] : pool_.constant(0);
  const Expr folded = formulas().folded(written);
  const bool moved =
      folded.is_constant() && std::abs(folded.value() - number) > 1e-9 * std::abs(number);
  if (moved && !std::ranges::all_of(network_.blanks, &Blank::is_source)) return {};
  return !moved && follows_free(written) ? convert(written) : algebra_.number(Rational::of(number));
}

std::string SymbolTable::distinct(std::string code) {
  const std::string stem = code;
  for (int k = 2; !codes_.insert(code).second; ++k) {
    // A part's flux is told from a node's by its port.
    const bool port = k == 2 && stem.starts_with("flux(") && stem.find(',') == std::string::npos;
    code = port ? stem.substr(0, stem.size() - 1) + ",1)" : fmt::format("{}_{}", as_name(stem), k);
  }
  return code;
}

Sym SymbolTable::add(Symbol symbol) {
  symbol.name.code = distinct(symbol.name.code);
  return algebra_.add_symbol(std::move(symbol));
}

Sym SymbolTable::named_signal(std::uint32_t k, bool previous) {
  Sym& known = signals_[{k, previous}];
  if (known) return known;
  const NamedSignal& signal = network_.named[k];
  const std::string& code = signal_codes_[k];
  return known = algebra_.add_symbol(
             {.nature = Nature::Given,
              .name = previous ? Name{"previous(" + code + ")", code, "previous"} : Name{code},
              .place = std::numeric_limits<std::uint32_t>::max(),
              .unit = signal.unit,
              .meaning = previous ? quote(signal.name) + " just before the tick" : ""});
}

void SymbolTable::forget_variables(bool deviations) {
  for (Symbol& symbol : algebra_.symbols) {
    if ((bit(symbol.nature) & unknowns) == 0 || symbol.name.deviation != deviations) continue;
    codes_.erase(std::exchange(symbol.name, {}).code);
  }
}

Sym SymbolTable::kept(const std::string& name) const {
  if (const auto found = kept_.find(name); found != kept_.end()) return found->second;
  Suggestion suggestion(name);
  std::vector<std::string> known;
  for (const std::string& code : codes_) {
    if (code.ends_with(')') || code == "t" || code == "pi" || code == "s" || code == name) continue;
    suggestion.consider(code);
    known.push_back(quote(code));
  }
  throw InputError("the equations hold no parameter or value called " + quote(name),
                   suggestion.help("their names are " + join_words(known)));
}

/// A symbol, whose code is already its own, or else its value.
Sym SymbolTable::define(Symbol symbol, Sym value, bool write_out, std::string setting) {
  const std::string code = symbol.name.code;
  const bool keep = std::ranges::count(spelling_.keep, code) > 0;
  if (value) {
    const bool constant = symbol.nature == Nature::Constant;
    const bool formula = count_names(value) > 0 || value.has(changing);
    const bool follows_kept =
        std::ranges::any_of(kept_, [&](const auto& each) { return mentions(value, each.second); });
    const bool forced = !constant && spelling_.sources_vary;
    if (!keep && !forced &&
        (write_out || follows_kept || (constant && spelling_.numbers) ||
         (formula && spelling_.expand)))
      return value;
    if (const double number = evaluate(value); std::isfinite(number)) symbol.value = number;
    if (!value.is(Shape::Number) || !constant) symbol.definition = value;
  }
  const Sym made = algebra_.add_symbol(std::move(symbol));
  if (keep) kept_[code] = made;
  if (!made.has(changing) && (keep || (!value && !setting.empty())))
    free_.push_back({made, std::move(setting), keep});
  return made;
}

Sym SymbolTable::parameter(std::uint32_t index) {
  if (parameters_[index]) return parameters_[index];
  const Formulas::Parameter& given = formulas().parameters[index];
  if (!given.definition && !given.blank) {
    return given.name == "pi" && !spelling_.numbers ? algebra_.pi
                                                    : algebra_.number(Rational::of(given.value));
  }
  Sym value = given.definition ? convert(pool_[*given.definition]) : Sym();
  // Along a chain of parameters, an exact fraction could grow without bound.
  if (value && value.is(Shape::Number) && value->number.bits() > 500)
    value = algebra_.number(Rational::of(given.value));
  if (const auto start =
          value && network_.graph ? graph_start(*network_.graph, given.name) : std::nullopt) {
    return parameters_[index] =
               is_multiple(value) ? value
                                  : constant("q", start->subscript, value, std::string(start->unit),
                                             start->meaning, given.name);
  }
  parameters_[index] =
      define({.name = {parameter_codes_[index]},
              .rank = rank_of(given.dimension ? given.dimension : usual_dimension(given.name)),
              .place = given.where,
              .unit = unit_for(given.dimension.value_or(si::one))},
             value, false, given.name);
  if (given.blank) set_generic_value(parameters_[index], given.value);
  return parameters_[index];
}

Symbol SymbolTable::own_name(PartId part) {
  return {.name = {distinct(as_name(std::string(network_.part_names[part])))},
          .place = network_.parts[part].where,
          .meaning = network_.graph ? "" : std::string(network_.type(part).tag)};
}

Sym SymbolTable::source(PartId part, Sym value) {
  Symbol symbol = own_name(part);
  symbol.nature = Nature::Given;
  return define(std::move(symbol), value, spelling_.as_netlist);
}

Sym SymbolTable::constant(const std::string& head, const std::string& subscript, Sym value,
                          std::string unit, std::string meaning, std::string setting) {
  const std::string stem = subscript.empty() ? head : head + "_" + subscript;
  Sym& known = constants_[{stem, value.operator->()}];
  if (known) return known;
  const std::string code = distinct(as_name(stem));
  const auto readings = read_unit(unit);
  return known = define({.nature = value && value.has(changing) ? Nature::Given : Nature::Constant,
                         .name = {code, code == as_name(stem) ? head : "", subscript},
                         .rank = rank_of(readings.empty() ? std::nullopt
                                                          : std::optional(readings[0].dimension)),
                         .place = std::numeric_limits<std::uint32_t>::max(),
                         .unit = std::move(unit),
                         .meaning = std::move(meaning)},
                        value, spelling_.as_netlist, std::move(setting));
}

/// The initial value of a bond graph's store, by the letter and the sign that it has
/// there. Empty for any other attribute.
Sym SymbolTable::start_in_graph(PartId part, const AttributeSpec& spec, Sym value) {
  const Domain domain = network_.signature(part).ports[0].domain;
  const bool rest = spec.name == "length";  // which is minus a spring's first stretch
  const auto* const variable = std::ranges::find_if(port_variables, [&](Variable each) {
    return rest || spec.role == Role::Position ? each == Variable::AcrossIntegral
                                               : quantity(domain, each).initial == spec.name;
  });
  if (variable == port_variables.end()) return {};
  const std::string_view name = network_.part_names[part];
  const auto own = network_.graph->of_port(name, 0, *variable);
  if (!own) return {};
  const bonds::Vertex& element = *network_.graph->element(name);
  const std::string subscript = own->subscript.substr(0, own->subscript.rfind(",rev"));
  const int sign = own->reversed != rest ? -1 : 1;
  return sign * constant(std::string(own->letter), subscript + ",0", sign * value,
                         std::string(own->unit),
                         fmt::format("'{}0' of {}", own->letter, network_.describe(part)),
                         element.field ? "" : fmt::format("{}.{}0", element.name, own->letter));
}

/// An attribute other than the one that the part's name stands for.
Sym SymbolTable::side_attribute(PartId part, const AttributeSpec& spec, Sym value,
                                const Dimension& dimension) {
  if (value.is(0) || is_multiple(value)) return value;
  if (const Sym start = network_.graph ? start_in_graph(part, spec, value) : Sym()) return start;
  const std::string letter = letter_for(spec.name);
  if (letter == "g") {
    const int sign = value.negative() ? -1 : 1;
    return sign * constant("g", "", sign * value, "m/s^2",
                           fmt::format("the acceleration of gravity, along {}{}",
                                       sign < 0 ? "-" : "", spec.name.substr(1)));
  }
  return constant(letter, std::string(network_.part_names[part]), value, unit_for(dimension),
                  fmt::format("{} of {}", quote(spec.name), network_.describe(part)),
                  fmt::format("{}.{}", network_.part_names[part], spec.name));
}

Sym SymbolTable::attribute(PartId part, std::size_t k, Sym value) {
  const ComponentType& type = network_.type(part);
  const AttributeSpec& spec = type.attributes[k];
  if (value.has(variables)) return value;
  const bool derived = type.wiring == Wiring::Derived;
  const Dimension dimension =
      derived ? spec.measure.in(first_of(type.ports[0].fits), first_of(type.ports[0].fits))
              : attribute_dimension(network_, part, spec);
  if (derived || (spec.name != "value" && !spec.signed_value && spec.role != Role::Drive))
    return side_attribute(part, spec, value, dimension);

  const bool blank = std::ranges::any_of(network_.blanks, [&](const Blank& each) {
    return each.is_source && each.name == network_.part_names[part];
  });
  if (blank || value.has(changing) || (spec.role == Role::Drive && spelling_.sources_vary)) {
    const Sym given = source(part, blank ? Sym() : value);
    if (given != value) given.symbol().unit = unit_for(dimension);
    return given;
  }
  // A bond graph has no name for what only joins its junctions, or a field to its bonds.
  if (const auto& graph = network_.graph; graph) {
    const bonds::Vertex* const element = graph->element(network_.part_names[part]);
    if (element == nullptr || element->field) return value;
  }
  // Nobody would read a list of that many parameters.
  if (network_.parts.size() > limits::symbolic_parts) return value;
  Symbol symbol = own_name(part);
  symbol.rank = rank_of(dimension);
  symbol.unit = unit_for(dimension);

  return define(std::move(symbol), value,
                is_multiple(value) || (spelling_.as_netlist && count_names(value) > 0),
                fmt::format("{}.{}", network_.part_names[part], spec.name));
}

Sym SymbolTable::waveform(Expr e, Sym argument) {
  const auto curve = static_cast<std::uint32_t>(e[0].value());
  const Formulas::Waveform& written = formulas().waveforms.at(curve);
  const auto [place, added] = waveforms_.emplace(curve, algebra_.waveforms.size());
  if (added) algebra_.waveforms.push_back({written.name, &network_.curves[curve]});
  std::vector<Sym> operands = {argument};
  for (const std::uint32_t each : written.arguments) operands.push_back(convert(pool_[each]));
  return algebra_.call(e.op() == Op::Curve ? Function::Wave : Function::Slope, std::move(operands),
                       place->second);
}

Sym SymbolTable::surface(Expr e, Sym first, Sym second) {
  const auto curve = static_cast<std::uint32_t>(SurfaceCode(e[0].value()).curve);
  const Curve& tabled = network_.curves[curve];
  const std::uint32_t tag = algebra_.surface_tag({formulas().waveforms.at(curve).name, &tabled});
  if (tabled.surface->axis(1).size() == 1) return algebra_.call(Function::Surface, {first}, tag);
  return algebra_.call(Function::Surface, {first, second}, tag);
}

Sym SymbolTable::filter(Expr e, std::vector<Sym> operands) {
  const bool own_past = e.op() == Op::Delayed && e[2] == e[0];
  if (own_past) operands.pop_back();
  // A constant that comes on with the run gives a result that changes.
  if (!own_past && !operands[0].has(changing))
    operands[0] = operands[0] * call(Function::Step, algebra_.time);
  return algebra_.call(e.op() == Op::Delayed ? Function::Delayed : Function::Laplace,
                       std::move(operands));
}

Sym SymbolTable::operation(Expr e, const std::function<Sym(Expr)>& operand) {
  if (const Expr argument = signed_argument(e)) return call(Function::Sign, operand(argument));
  // A condition on constants is decided, unless the result is a netlist whose parameters may be
  // set.
  if ((e.op() == Op::Step || e.op() == Op::Positive) && !spelling_.keep_calculus &&
      !follows_free(e)) {
    if (const Expr truth = formulas().folded(e); truth.is_constant())
      return algebra_.number(Rational::of(truth.value()));
  }
  std::vector<Sym> x;
  x.reserve(3);
  for (int k = 0; k < arity(e.op()); ++k) x.push_back(operand(e[k]));
  switch (e.op()) {
    case Op::Der:
      return spelling_.keep_calculus && x[0].has(bit(Nature::Time)) ? call(Function::Rate, x[0])
                                                                    : rate(x[0]);
    case Op::Integral:
      if (!spelling_.keep_calculus || !x[0].has(changing)) return integral(x[0]) + x[1];
      return algebra_.call(Function::Integral, {x[0]}, whole_integral) + x[1];
    case Op::Delayed:
    case Op::Laplace: return filter(e, std::move(x));
    case Op::Area: return call(Function::Area, x[0], x[1]);
    case Op::Curve:
    case Op::CurveSlope: return waveform(e, x[1]);
    case Op::Surface: return surface(e, x[1], x[2]);
    default: return operate(e.op(), std::move(x));
  }
}

Sym SymbolTable::convert(Expr e, const std::function<Sym(Expr)>& leaf) {
  std::unordered_map<std::uint32_t, Sym> done;
  const std::function<Sym(Expr)> visit = [&](Expr node) {
    if (const auto found = done.find(node.id()); found != done.end()) return found->second;
    if (node.is_constant()) return algebra_.number(Rational::of(node.value()));
    if (node.is(Kind::Parameter)) return parameter(node.index());
    if (node.is(Kind::Time)) return algebra_.time;
    if (node.is(Kind::Dummy)) return algebra_.dummy;
    if (node.is(Kind::Frequency)) {
      // It has no unit, or a conversion would guess units for the plain coefficients beside it.
      if (!frequency_)
        frequency_ = algebra_.add_symbol({.nature = Nature::Frequency, .name = {"s"}});
      return frequency_;
    }
    const Sym result = node.op() == Op::Symbol ? leaf(node) : operation(node, visit);
    return done[node.id()] = result;
  };
  return e ? visit(e) : algebra_.zero;
}

}  // namespace galvo::symbolic
