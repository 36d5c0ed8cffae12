#include "model/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/recursion_guard.hpp"
#include "expr/readings.hpp"
#include "model/schema.hpp"
#include "model/vocabulary.hpp"
#include "model/walk.hpp"

namespace galvo {
namespace {

/// Gives up on a parameter that was asked for its `NameKind`, and needs the one that asked.
struct LeadsBack {};

/// A bare number below this is more often meant in °C than in kelvin.
constexpr double hottest_likely_celsius = 200;

bool has_braces(std::string_view text) { return text.find('{') != std::string_view::npos; }

bool is_named_as_difference(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.starts_with("dt") || lower.starts_with("d_t") ||
         std::ranges::any_of(std::array{"delta", "Δ", "rise", "diff"}, [&](const char* stem) {
           return lower.find(stem) != std::string::npos;
         });
}

bool check_name(Excerpt name, Report& report) {
  if (name.text == "t" || name.text == "pi") {
    report.error(name.span(), quote(name.text) + " is reserved", "choose another name");
  } else if (!is_name(name.text)) {
    report.error(name.span(), quote(name.text) + " cannot be used in an expression",
                 "start the name with a letter, and use only letters, digits and '_'");
  } else {
    return true;
  }
  return false;
}

void report_clash(Context& context, Netlist::Id element, Netlist::Id earlier) {
  const Span where = context.netlist.span(element);
  const Location first = context.netlist.span(earlier).start;
  if (where.start == first) return;  // one file, included twice
  context.report.error(
      where, describe(context.netlist, element) + " is defined twice",
      "the first is at " + context.network.sources.place(first) + "; rename or remove one");
}

const Block& block_of(Context& context, Netlist::Id parent) {
  if (const auto found = context.blocks.find(parent); found != context.blocks.end())
    return found->second;
  const Netlist& netlist = context.netlist;
  Block block(context.network.order);
  for (auto element = parent + 1; element < netlist.end(parent); element = netlist.end(element)) {
    const auto tag = netlist.tag(element);
    if (tag == "repeat") {
      const Block& inner = block_of(context, element);
      if (!inner.numbered_parameters.empty() || !inner.repeats.empty())
        block.repeats.push_back(element);
    }
    if (const auto signal = tag == "signal" ? netlist.find(element, "name") : std::nullopt)
      block.signals.push_back(signal->text);
    const auto name =
        tag == "param" || tag == "subcircuit" ? netlist.find(element, "name") : std::nullopt;
    if (!name) continue;
    if (tag == "subcircuit") {
      const auto [place, added] = block.subcircuits.emplace(name->text, element);
      if (!added) report_clash(context, element, place->second);
    } else if (has_braces(name->text)) {
      block.numbered_parameters.push_back(element);
    } else if (check_name(*name, context.report)) {
      const auto [place, added] =
          block.parameter_places.emplace(name->text, block.parameters.size());
      if (added) {
        block.parameters.push_back(element);
      } else {
        report_clash(context, element, block.parameters[place->second]);
      }
    }
  }
  return context.blocks.emplace(parent, std::move(block)).first->second;
}

}  // namespace

std::string Frame::node(std::string_view name) const {
  for (const auto& [port, outside] : ports) {
    if (order.same(port, name)) return outside;
  }
  if (name == "0" || equal_ignoring_case(name, "gnd") || equal_ignoring_case(name, "ground"))
    return "0";
  return prefix + std::string(name);
}

Scope::Scope(Context& context, Netlist::Id element, Scope* outer, const Frame& frame)
    : context_(context),
      block_(block_of(context, element)),
      outer_(outer),
      frame_(frame),
      repeated_(element != 0) {
  parameters_.reserve(block_.parameters.size());
  for (const auto parameter : block_.parameters) parameters_.push_back({parameter, this});
  if (context.overrides.empty() && context.dials.empty()) return;
  for (const auto& [name, place] : block_.parameter_places)
    apply_override(parameters_[place], name);
}

void Scope::apply_override(Parameter& parameter, std::string_view name) {
  for (Override& set : context_.overrides) {
    if (!context_.network.order.same(set.name.text, frame_.prefix + std::string(name))) continue;
    set.sets_parameter = set.used = true;
    parameter.given = set.value;
    parameter.giver = this;
  }
  const auto dial = context_.dials.find(frame_.prefix + std::string(name));
  if (dial == context_.dials.end()) return;
  parameter.dial = dial->second;
  parameter.dial->found = parameter.dial->on_parameter = true;
}

bool Scope::pass(std::string_view name, Excerpt value, Scope& caller) {
  const auto place = block_.parameter_places.find(name);
  if (place == block_.parameter_places.end()) {
    const auto same = [&](std::string_view own) { return context_.network.order.same(own, name); };
    if (std::ranges::none_of(block_.signals, same)) return false;
    passed_signals_.emplace_back(name, value);
    caller_ = &caller;
    return true;
  }
  if (Parameter& parameter = parameters_[place->second]; parameter.giver == nullptr) {
    parameter.given = value;
    parameter.giver = &caller;
  }
  return true;
}

void Scope::check_parameters() {
  try {
    // What is set goes to a parameter before a part, so the numbered ones must be known by then.
    if (!context_.overrides.empty() || !context_.dials.empty()) find({});
  } catch (const ParseError& mistake) {
    context_.report.error(mistake);
  }
  for (const auto& [name, place] : block_.parameter_places) {
    try {
      evaluate(parameters_[place], name, {});
    } catch (const ParseError& mistake) {
      context_.report.error(mistake);
    }
  }
}

Excerpt Scope::expand(Excerpt text, std::string& storage) {
  if (!has_braces(text.text)) return text;
  storage.clear();
  std::string_view rest = text.text;
  for (auto open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const auto close = rest.find('}', open);
    if (close == std::string_view::npos) {
      throw ParseError{text.sub(rest.substr(open, 1)).span(), "this brace is never closed",
                       "add a '}'"};
    }
    storage += rest.substr(0, open);
    storage += std::to_string(integer(text.sub(rest.substr(open + 1, close - open - 1))));
    rest.remove_prefix(close + 1);
  }
  storage += rest;
  return {storage, text.start};
}

Syntax Scope::parse(Excerpt text) const {
  return parse_expression(text, [&](std::string_view name) {
    if (name.starts_with('*')) {
      auto& names = context_.names_over_units;
      if (!names) names = names_over_units(context_.netlist, context_.network.order);
      return names->contains(std::string(name.substr(1)));
    }
    return name.ends_with("()") ? context_.tables.contains(name.substr(0, name.size() - 2))
                                : is_parameter(name);
  });
}

/// A text has one reading, wherever and however often it is bound.
const std::string& Scope::reading(Excerpt text, const Syntax& syntax, const Place& place,
                                  Names& names) {
  std::pair key{text.start, std::string(text.text)};
  if (const auto known = context_.readings.find(key); known != context_.readings.end())
    return known->second;
  Network& network = context_.network;
  const auto check = [&](std::string_view candidate) {
    const std::size_t signals = network.signals.size();
    Report ignored(network.sources);
    LoneKs unjudged;
    unjudged.kelvins = context_.lone_ks.kelvins;
    Binder binder(context_.scratch, network.curves, names, ignored, &unjudged);
    UnitFit fit = UnitFit::Fails;
    try {
      fit = binder.check(parse({candidate, text.start, text.span().length}), place);
    } catch (const ParseError&) {
      return UnitFit::Fails;
    }
    network.signals.resize(signals);
    return fit;
  };
  std::string chosen = choose_reading(text, syntax, place, names, check);
  if (chosen != text.text)
    context_.report.note(text.span(), fmt::format("this is read as '{}'", chosen));
  return context_.readings[std::move(key)] = std::move(chosen);
}

Typed Scope::bind(Excerpt text, const Syntax& syntax, const Place& place, Names& names) {
  const RecursionGuard deeper(context_.depth, syntax.depth);
  if (context_.depth > limits::chained_depth) {
    throw ParseError{text.span(),
                     fmt::format("with the parameters that lead here, this is past the limit of {} "
                                 "operations deep",
                                 limits::chained_depth),
                     "write the value as a closed formula"};
  }
  Binder binder(context_.scratch, context_.network.curves, names, context_.report,
                &context_.lone_ks);
  if (has_two_readings(syntax, names)) {
    if (const std::string& chosen = reading(text, syntax, place, names); chosen != text.text)
      return binder.bind(parse({chosen, text.start, text.span().length}), place);
  }
  Typed result = binder.bind(syntax, place);
  if (!context_.evaluating.empty() && stands_alone(syntax))
    context_.lone_ks.define(result.lone_k, context_.evaluating.back());
  return result;
}

Typed Scope::bind(Excerpt text, const Place& place, Names& names) {
  Typed result = bind_varying(text, place, names);
  result.value = context_.fixed(result.value);
  return result;
}

Typed Scope::bind_varying(Excerpt text, const Place& place, Names& names) {
  // A text is known by where it starts, which an empty one shares with the next.
  if (!repeated_ || text.start == 0 || text.text.empty() || has_braces(text.text)) {
    std::string storage;
    const Excerpt expanded = expand(text, storage);
    return bind(expanded, parse(expanded), place, names);
  }
  auto known = context_.parsed.find(text.text.data());
  if (known == context_.parsed.end())
    known = context_.parsed.emplace(text.text.data(), parse(text)).first;
  return bind(text, known->second, place, names);
}

void Scope::follow(const Syntax& syntax, const std::function<void(const Syntax&)>& visit) {
  if (syntax.form != Syntax::Form::Name) return visit(syntax);
  auto from = origin(syntax.word, nullptr);
  for (std::size_t link = 0; link < limits::parameter_chain && from && from->text; ++link) {
    std::string storage;
    const Syntax value = from->scope->parse(from->scope->expand(*from->text, storage));
    if (value.form != Syntax::Form::Name) return visit(value);
    from = from->scope->origin(value.word, from->formula);
  }
}

std::optional<Unit> Scope::unit_of(const Syntax& syntax) {
  std::optional<Unit> unit;
  follow(syntax, [&](const Syntax& value) { unit = Names::unit_of(value); });
  return unit;
}

bool Scope::is_bare_number(Excerpt text) {
  bool bare = false;
  const std::function<void(const Syntax&)> look = [&](const Syntax& value) {
    if (value.word == "-" && value.operands.size() == 1)
      return follow(value.operands.front(), look);
    bare = value.form == Syntax::Form::Number && value.unit.readings.empty();
  };
  std::string storage;
  follow(parse(expand(text, storage)), look);
  return bare;
}

std::optional<Unit> Scope::unit_of(Excerpt text) {
  std::string storage;
  return unit_of(parse(expand(text, storage)));
}

std::vector<Unit> Scope::units_in(Excerpt text) {
  std::string storage;
  const Syntax whole = parse(expand(text, storage));
  std::vector<Unit> units;
  for (std::vector<const Syntax*> open = {&whole}; !open.empty();) {
    const Syntax& syntax = *open.back();
    open.pop_back();
    if (syntax.form == Syntax::Form::Operator) {
      for (const Syntax& operand : syntax.operands) open.push_back(&operand);
    } else if (auto unit = unit_of(syntax)) {
      units.push_back(std::move(*unit));
    }
  }
  return units;
}

Expr Scope::condition(Excerpt text, Names& names) {
  if (equal_ignoring_case(text.text, "true") || equal_ignoring_case(text.text, "false")) {
    return context_.scratch.constant(text.text.size() == 4 ? 1 : 0);
  }
  return bind(text, {}, names).truth();
}

Typed Scope::constant(Excerpt text, const Place& place) {
  Typed result = constant_varying(text, place);
  result.value = context_.fixed(result.value);
  return result;
}

Typed Scope::constant_varying(Excerpt text, const Place& place) {
  const Typed result = bind_varying(text, place, *this);
  if (!context_.current(result.value).is_constant()) {
    throw ParseError{text.span(),
                     quote(text.text) + " changes with time, but a constant is needed here",
                     "write the waveform in the value of a source"};
  }
  return result;
}

long long Scope::integer(Excerpt text) {
  const double value = constant(text, si::one).value.value();
  if (std::abs(value) > 1e15) {
    throw ParseError{text.span(), fmt::format("{:g} is past the limit for a count", value),
                     "use a smaller number"};
  }
  if (std::abs(value - std::round(value)) > 1e-9) {
    if (const auto& blanks = context_.network.blanks; !blanks.empty() && !blanks.back().is_source) {
      throw ParseError{text.span(),
                       fmt::format("{} must be a whole number, and parameter {} has no value",
                                   quote(text.text), quote(blanks.back().name)),
                       fmt::format("add value=\"...\", or pass --set {}=...", blanks.back().name)};
    }
    throw ParseError{
        text.span(),
        fmt::format("{} is {:g}, but a whole number is needed here", quote(text.text), value),
        "use floor(...) or round(...); a parameter in a value needs no braces"};
  }
  return std::llround(value);
}

std::pair<Netlist::Id, Scope*> Scope::subcircuit(Excerpt name) {
  Suggestion suggestion(name.text);
  for (Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    const auto& defined = scope->block_.subcircuits;
    if (const auto found = defined.find(name.text); found != defined.end())
      return {found->second, scope};
    for (const auto& each : defined) suggestion.consider(each.first);
  }
  throw ParseError{name.span(), "there is no subcircuit " + quote(name.text),
                   suggestion.help("define it with <subcircuit>, or <include> the file that does")};
}

void Scope::suggest_parameters(Suggestion& suggestion) const {
  for (const auto& each : block_.parameter_places) suggestion.consider(each.first);
  for (const auto signal : block_.signals) suggestion.consider(signal);
}

void Scope::number_parameters(Scope& turn) {
  for (const auto element : turn.block_.numbered_parameters) {
    std::string storage;
    const Excerpt name =
        turn.expand(context_.netlist.find(element, "name").value_or(Excerpt{}), storage);
    const auto [place, added] = numbered_->parameters.emplace(name.text, Parameter{element, &turn});
    if (!added || block_.parameter_places.contains(name.text)) {
      throw ParseError{name.span(), "parameter " + quote(name.text) + " is defined twice",
                       "put the repeat's index in its name"};
    }
    apply_override(place->second, name.text);
  }
  for (const auto element : turn.block_.repeats) {
    const Range range = repeat_range(element, turn);
    if (range.last - range.first + std::ssize(numbered_->turns) >=
        static_cast<long long>(limits::parts))
      throw too_many_parts(context_.netlist.span(element));
    for (auto k = range.first; k <= range.last; ++k) {
      auto& inner =
          *numbered_->turns.emplace_back(std::make_unique<Scope>(context_, element, &turn, frame_));
      inner.set_index(range.index, k);
      number_parameters(inner);
    }
  }
}

Scope::Parameter* Scope::find(std::string_view name) {
  if (name == "t") return nullptr;  // even where case is ignored, and there is a T
  if (const auto place = block_.parameter_places.find(name);
      place != block_.parameter_places.end()) {
    return &parameters_[place->second];
  }
  if (!index_.empty() || (block_.numbered_parameters.empty() && block_.repeats.empty()))
    return nullptr;
  if (!numbered_) {
    numbered_ = std::make_unique<Numbered>();
    number_parameters(*this);
  }
  const auto found = numbered_->parameters.find(name);
  return found == numbered_->parameters.end() ? nullptr : &found->second;
}

Typed Scope::definition(Parameter& parameter, std::string_view name) {
  const auto fallback = context_.netlist.find(parameter.element, "value");
  Place place;
  bool celsius = false;
  if (fallback && parameter.giver != nullptr) {
    // The default's unit says what kind of quantity the given value must be.
    const Typed usual = parameter.home->constant_varying(*fallback, {});
    if (usual.written()) place = usual.dimension;
    celsius = usual.counts_from_ice();
  }
  if (parameter.giver != nullptr) {
    Typed given = parameter.giver->constant_varying(parameter.given, place);
    if (celsius && !given.written() && given.value.is_constant() &&
        given.value.value() < hottest_likely_celsius) {
      context_.report.warning(
          parameter.given.span(),
          fmt::format("{} is written in °C, but a number with no unit is in kelvin", quote(name)),
          "write degC or kelvin after the number");
    }
    return place ? Typed{given.value,  *place,      Basis::Written, false,
                         given.lone_k, given.level, given.celsius}
                 : given;
  }
  if (fallback) return parameter.home->constant_varying(*fallback, {});
  parameter.blank = true;
  return {context_.scratch.constant(context_.generic_value(frame_.prefix + std::string(name)))};
}

const Typed& Scope::evaluate(Parameter& parameter, std::string_view name, Span use) {
  using State = Parameter::State;
  auto& chain = context_.evaluating;
  if (parameter.state == State::Failed) throw ParseError{};
  if (parameter.state == State::Done) return parameter.value;
  if (parameter.state == State::Evaluating) {
    // The limit stops a search among many parameters that all lead back to each other.
    if (context_.asking > 0 && ++context_.abandoned < limits::parts / 100) throw LeadsBack{};
    std::string circle;
    for (auto link = std::ranges::find(chain, name); link != chain.end(); ++link)
      circle += *link + " -> ";
    throw ParseError{use,
                     fmt::format("parameter {} depends on itself: {}{}", quote(name), circle, name),
                     "give one of them a value that does not use the others"};
  }
  if (chain.size() >= limits::parameter_chain) {
    throw ParseError{use,
                     fmt::format("parameters depend on each other past the limit of {} deep",
                                 limits::parameter_chain),
                     "write the value as a closed formula"};
  }
  parameter.state = State::Evaluating;
  chain.emplace_back(name);
  try {
    parameter.value = definition(parameter, name);
    if (parameter.value.counts_from_ice() && is_named_as_difference(name)) {
      throw ParseError{parameter.giver != nullptr ? parameter.given.span()
                                                  : context_.netlist.span(parameter.element),
                       "a value in °C is absolute, but this name is that of a difference",
                       "write a difference in kelvin, as in 10 K, or rename the parameter"};
    }
    if (!parameter.value.written()) parameter.value.basis = Basis::Unknown;
    if (Dial* const dial = parameter.dial; dial != nullptr && !parameter.blank) {
      parameter.value.value = context_.turn(*dial, parameter.value.value);
      if (parameter.value.written()) dial->dimension = parameter.value.dimension;
    }
    parameter.state = State::Done;
  } catch (const LeadsBack&) {
    parameter.state = State::Waiting;
    chain.pop_back();
    throw;
  } catch (const ParseError& mistake) {
    parameter.state = State::Failed;
    if (!mistake.message.empty()) {
      context_.report.error(mistake.where,
                            fmt::format("parameter {}: {}", quote(name), mistake.message),
                            mistake.help);
    }
  }
  chain.pop_back();
  return evaluate(parameter, name, use);
}

Typed Scope::name(const Syntax& name) {
  for (Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (scope->is_index(name.word))
      return {context_.scratch.constant(static_cast<double>(scope->turn_))};
    Parameter* const parameter = scope->find(name.word);
    if (parameter == nullptr) continue;
    // In a subcircuit, <param name="L" value="2*L"/> means the netlist's L.
    if (parameter->state == Parameter::State::Evaluating && scope->outer_ != nullptr &&
        scope->outer_->is_parameter(name.word)) {
      continue;
    }
    const Typed value = scope->evaluate(*parameter, name.word, name.span());
    context_.lone_ks.read(value.lone_k);
    if (auto& blanks = context_.network.blanks;
        std::exchange(parameter->blank, false) && blanks.size() < 100) {
      blanks.push_back({std::string(name.word), context_.netlist.span(parameter->element)});
    }
    return value;
  }
  if (name.word == "t") return {context_.scratch.symbol(Kind::Time), si::second, Basis::Natural};

  if (named_signal(name.word)) {
    throw ParseError{name.span(), quote(name.word) + " is a signal, but a constant is needed here",
                     "use only numbers and parameters here"};
  }
  Suggestion suggestion(name.word);
  suggestion.consider("pi");
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_)
    scope->suggest_parameters(suggestion);
  std::string help = fmt::format("define it with <param name=\"{}\" value=\"...\"/>", name.word);
  if (!read_unit(name.word).empty())
    help += "; if it is a unit, write it after a number with no space around '*' or '/'";
  if (name.word == "e") help = "for the exponential, write exp(...)";
  if (name.word == "time") help = "the time is 't'";
  throw ParseError{name.span(), "there is no parameter " + quote(name.word), suggestion.help(help)};
}

std::optional<Scope::Origin> Scope::origin(std::string_view name, const Expr* defining) {
  for (Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (scope->is_index(name)) break;
    Parameter* const parameter = scope->find(name);
    if (parameter == nullptr || &parameter->formula == defining) continue;
    const bool given = parameter->giver != nullptr;
    if (const auto place = scope->block_.parameter_places.find(name);
        place != scope->block_.parameter_places.end())
      name = place->first;
    return Origin{scope->frame_.prefix + std::string(name),
                  given ? parameter->given : context_.netlist.find(parameter->element, "value"),
                  given ? parameter->giver : parameter->home,
                  scope->outer_ != nullptr,
                  context_.netlist.span(parameter->element).start,
                  parameter->value,
                  &parameter->formula};
  }
  return std::nullopt;
}

bool Scope::is_index(std::string_view name) const {
  return !index_.empty() && name != "t" && context_.network.order.same(index_, name);
}

bool Scope::is_parameter(std::string_view name) const {
  if (name == "t") return false;
  return block_.parameter_places.contains(name) || is_index(name) ||
         (outer_ != nullptr && outer_->is_parameter(name));
}

NameKind Scope::kind_of(std::string_view word) {
  if (!is_parameter(word)) return NameKind::None;
  const RecursionGuard asking(context_.asking);
  try {
    const Basis basis = name({.form = Syntax::Form::Name, .word = word}).basis;
    if (basis == Basis::Number) return NameKind::Index;
    return basis == Basis::Written ? NameKind::Quantity : NameKind::Bare;
  } catch (const LeadsBack&) {
    return NameKind::None;
  }
}

TableFunction Scope::table(const Syntax& call, Suggestion& suggestion) {
  if (const auto found = context_.tables.find(call.word); found != context_.tables.end()) {
    if (found->second.curve == absent) throw ParseError{};
    return found->second;
  }
  for (const auto& each : context_.tables) suggestion.consider(each.first);
  return Names::table(call, suggestion);
}

Range repeat_range(Netlist::Id element, Scope& scope) {
  Context& context = scope.context();
  const auto index = context.netlist.find(element, "index");
  const auto from = context.netlist.find(element, "from");
  const auto to = context.netlist.find(element, "to");
  if (!index || !from || !to || !check_name(*index, context.report)) return {};
  try {
    const Range range{index->text, scope.integer(*from), scope.integer(*to)};
    if (range.last + 1 < range.first) {
      context.report.warning(to->span(),
                             fmt::format("this repeat goes from {} to {}, so it adds nothing",
                                         range.first, range.last),
                             "a repeat counts upward");
    }
    return range;
  } catch (const ParseError& mistake) {
    context.report.error(mistake);
    return {};
  }
}

}  // namespace galvo
