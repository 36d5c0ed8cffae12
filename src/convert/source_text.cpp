#include "convert/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/markup.hpp"
#include "base/spacing.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/print/document.hpp"
#include "symbolic/print/printer.hpp"
#include "units/units.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

std::optional<Dimension> dimension_of(std::string_view unit) {
  if (unit.ends_with(per_root_pascal)) {
    unit.remove_suffix(per_root_pascal.size());
    return dimension_of(unit).value_or(si::one) / si::pascal.pow(0.5);
  }
  const auto readings = unit.empty() ? std::vector<Unit>() : read_unit(unit);
  return readings.empty() ? std::nullopt : std::optional(readings[0].dimension);
}

/// A unit's powers are whole numbers of one digit.
bool has_unit(const Dimension& dimension) {
  return std::ranges::all_of(dimension.powers, [](float power) {
    return std::abs(power) <= 9 && std::abs(power - std::round(power)) < 1e-3F;
  });
}

/// "1/F", where base units would be long.
std::string short_unit(const Dimension& dimension) {
  const std::string inverse = unit_name(dimension.pow(-1));
  const std::string plain = unit_name(dimension);
  return plain.size() > inverse.size() + 4 && std::ranges::all_of(inverse, is_ascii_letter)
             ? "1/" + inverse
             : plain;
}

}  // namespace

void SourceText::name(Sym symbol, std::string code, std::string_view unit) {
  symbol.symbol().name.code = std::move(code);
  symbol.symbol().unit = unit;
}

void SourceText::name_energies() const {
  for (std::size_t k = 0; k < generalised_.totals.size(); ++k)
    name(generalised_.totals[k], std::array{"stored()", "dissipated()", "supplied()"}.at(k), "J");
  for (const Element& element : generalised_.elements)
    name(element.energy, "stored(" + element.name + ")", "J");
}

std::string SourceText::literal(const Rational& size, const std::string& unit, bool alone) const {
  if (unit.ends_with(per_root_pascal)) {
    return literal(size, unit.substr(0, unit.size() - per_root_pascal.size()), false) +
           std::string(per_root_pascal);
  }
  std::string text = with_unit(size, unit, alone);
  // A K may be kilo or a name, but this word is neither.
  if (const auto at = text.find('K'); at != std::string::npos) text.replace(at, 1, "kelvin");
  return text;
}

/// In a formula, a word of the unit that is also a name could be read as a factor. Each word then
/// follows a 1 of its own, where it is not in doubt: "2 * 1 N / 1 m".
std::string SourceText::with_unit(const Rational& size, const std::string& unit, bool alone) const {
  std::string text = fmt::format("{}", size.to_double());
  if (unit.empty()) return text;
  bool shadowed = false;
  for (std::size_t k = 0; !alone && k < unit.size(); ++k) {
    const auto word = std::string_view(unit).substr(k, word_length(unit.substr(k)));
    shadowed = shadowed || names_.contains(word);
    k += word.size();
  }
  if (!shadowed) return text + " " + unit;
  const std::string plain = short_unit(dimension_of(unit).value_or(si::one));
  if (plain[0] != '1') text += text == "1" ? " " : " * 1 ";
  for (const char c : plain.substr(plain[0] == '1' ? 1 : 0))
    text += c == '*' || c == '/' ? fmt::format(" {} 1 ", c) : std::string(1, c);
  return text;
}

/// The first term that has a dimension of its own sets it, unless one is wanted.
SourceText::Fitted SourceText::fit_alike(std::vector<Sym>& terms, std::optional<Dimension> wanted) {
  for (const bool plain : {true, false}) {
    for (const Sym term : terms) {
      if (!wanted && term->natures != 0 && (!plain || term->number.abs() == 1))
        wanted = fit(term, {}).dimension;
    }
  }
  for (Sym& term : terms) term = fit(term, wanted).e;
  const bool numbers = std::ranges::all_of(terms, [](Sym term) { return term->natures == 0; });
  return {{}, numbers && !wanted ? si::one : wanted};
}

namespace {

/// Of a square root, or of a power whose exponent is a number.
double exponent_of(Sym power) {
  return power.is(Function::Sqrt) ? 0.5 : power[1]->number.to_double();
}

/// What a rate or an integral multiplies its operand's dimension by.
Dimension time_in(Function function) {
  if (function < Function::Rate) return si::one;
  return function == Function::Rate ? si::hertz : si::second;
}

}  // namespace

SourceText::Fitted SourceText::fit_call(Sym e) {
  using enum Function;
  const Function function = e->function;
  std::vector<Sym> x = e->operands;
  std::optional<Dimension> result = si::one;
  const auto alike = [&](std::size_t first, std::size_t stride, std::optional<Dimension> wanted) {
    std::vector<Sym> some;
    for (std::size_t k = first; k < x.size(); k += stride) some.push_back(x[k]);
    wanted = fit_alike(some, wanted).dimension;
    for (std::size_t k = first; k < x.size(); k += stride) x[k] = some[(k - first) / stride];
    return wanted;
  };
  if (function == Wave && e.algebra().waveforms[e->tag].name == "pulse") {
    alike(3, 1, si::second);
    result.reset();
  } else if (function == Wave) {
    alike(1, 2, alike(0, x.size(), {}));
    result = alike(2, 2, {});
    if (result == si::one) result.reset();  // a waveform of bare numbers can be anything
  } else if (function == Function::Surface) {
    const auto& table = *generalised_.network.surfaces.find(e.algebra().waveforms[e->tag].name);
    for (std::size_t k = 0; k < x.size(); ++k) alike(k, x.size(), table.second.dimensions.at(k));
    result = table.second.dimensions.back();
    tables_.insert(table.first);
  } else if (function == Delayed) {
    alike(1, x.size(), si::second);
    result = alike(0, 2, {});
  } else if (function == Laplace) {
    const auto input = alike(0, x.size(), {});
    const auto gain = alike(1, x.size(), {});
    result = input && gain ? std::optional(*input * *gain) : std::nullopt;
  } else if (function == If) {
    alike(0, x.size(), {});
    result = alike(1, 1, {});
  } else if (function == Sqrt || (function == Power && x[1].is(Shape::Number))) {
    result = fit(x[0], {}).dimension;
    if (result) result = result->pow(exponent_of(e));
    // The root of a volt has no unit, so it is taken of the number of volts.
    const bool pure = result && !has_unit(*result);
    alike(0, 2, pure ? std::optional(si::one) : std::nullopt);
    if (pure) result = si::one;
  } else if (function == Abs || function == Min || function == Max || function >= Rate) {
    result = alike(0, 1, {});
    if (result) result = *result * time_in(function);
  } else {
    alike(0, 1,
          (function >= Sign && function <= Positive) || function == Atan2 ? std::nullopt : result);
  }
  return {e.algebra().call(function, x, e->tag), result};
}

/// A named signal may have had no unit, through a bare number in its formula. That is written with
/// units, so whatever reads the signal must allow for the one that it gains.
std::optional<Dimension> SourceText::dimension_of_symbol(Sym e) {
  if (const auto own = dimension_of(e.symbol().unit)) return own;
  const std::string code = e.symbol().name.code;
  const auto named = std::ranges::find_if(generalised_.named, [&](const NamedFormula& each) {
    const std::string& name = each.symbol.symbol().name.code;
    return code == name || code == "previous(" + name + ")";
  });
  if (named == generalised_.named.end()) return std::nullopt;
  // The entry is made first, since a signal may read itself.
  const std::string name = named->symbol.symbol().name.code;
  if (of_signals_.emplace(name, std::nullopt).second) {
    const auto found = fit(named->value, {}).dimension;
    if (found != si::one) of_signals_[name] = found;
  }
  return of_signals_[name];
}

SourceText::Fitted SourceText::fit_term(Sym term, const std::optional<Dimension>& wanted) {
  Algebra& algebra = generalised_.algebra;
  std::optional<Dimension> dimension = si::one;
  std::vector<Factor> factors;
  std::vector<std::pair<Dimension, int>> units;  // of those, with their powers
  for (const auto [base, power] : term.factors()) {
    Fitted next{base, base == algebra.pi ? si::one : si::second};
    if (base.is(Shape::Call)) next = fit_call(base);
    if (base.is(Shape::Sum)) next = fit(base, {});
    if (base.is(Shape::Symbol) && base != algebra.pi && base != algebra.time) {
      next.dimension = dimension_of_symbol(base);
      if (next.dimension) next.dimension = *next.dimension * si::hertz.pow(base->order / 2.0);
    }
    factors.push_back({next.e, power});
    if (next.dimension && *next.dimension != si::one) units.emplace_back(*next.dimension, power);
    dimension = dimension && next.dimension ? std::optional(*dimension * next.dimension->pow(power))
                                            : std::nullopt;
  }
  if (dimension && !has_unit(wanted.value_or(si::one) / *dimension)) {
    // No unit would make up for a high power, so each factor is divided by its own.
    for (const auto& [own, power] : units)
      factors.push_back(
          {algebra.add_symbol({.name = {"(" + literal(1, short_unit(own), false) + ")"}}), -power});
    dimension = si::one;
  }
  if (!wanted || !dimension || *wanted == *dimension)
    return {algebra.product(term->number, factors), dimension};
  // Each number with a unit is a symbol of its own, so that no two merge into a power.
  factors.push_back({algebra.add_symbol(
      {.name = {literal(term->number.abs(), short_unit(*wanted / *dimension), lone_number_)}})});
  return {algebra.product(term->number.sign(), factors), wanted};
}

SourceText::Fitted SourceText::fit(Sym e, std::optional<Dimension> wanted) {
  if (e.is(0)) return {e, wanted};
  if (!e.is(Shape::Sum)) return fit_term(e, wanted);
  std::vector<Sym> terms = e->operands;
  wanted = fit_alike(terms, wanted).dimension;
  return {e.algebra().sum(terms), wanted};
}

std::string SourceText::formula(Sym e, const std::optional<Dimension>& dimension,
                                const Quantity& variable) {
  name(generalised_.algebra.dummy, std::string(variable.symbol), variable.unit);
  // A large model has the same few values over and over.
  const bool settled = variable.symbol.empty();
  if (const auto found = written_.find(e);
      settled && found != written_.end() && found->second.first == dimension)
    return found->second.second;
  used_.push_back(e);
  lone_number_ = e.is(Shape::Number);
  for (const auto& symbols = generalised_.algebra.symbols; seen_ < symbols.size(); ++seen_) {
    const std::string& code = symbols[seen_].name.code;
    if (is_name(code) && !read_unit(code).empty()) names_.insert(code);
  }
  const Sym fitted = fit(e, dimension).e;
  std::string text = render::Printer(generalised_.algebra, render::Script::Netlist, true)(fitted);
  if (settled) written_[e] = {dimension, text};
  return text;
}

SourceText::Item& SourceText::add(std::string tag, std::string comment) {
  return items_.emplace_back(Item{std::move(tag), std::move(comment), {}});
}

void SourceText::put(const Element& element, const std::vector<Attribute>& attributes) {
  Item& item = items_.back();
  for (const Attribute& each : attributes) {
    if (each.formula) {
      item.attributes.emplace_back(each.name, formula(each.formula, each.dimension, each.variable));
    } else if (each.name != "value") {
      item.attributes.emplace_back(each.name, "");
    }
  }
  if (const auto input = input_name(element); !input.empty())
    item.attributes.emplace_back("input", input);
  if (is_blank(element) && !shift_of(element).is(0)) {
    item.comment += ": its value counts from the original's " +
                    formula(shift_of(element), element.drive.input.dimension);
  }
}

void SourceText::add_band() {
  const auto& [frequencies, columns] = generalised_.network.ac;
  if (frequencies.empty()) return;
  auto& attributes = add("ac").attributes;
  const auto text = [&](double f) {
    return formula(Rational::of(f) * pow(generalised_.stretch, -1), si::one);
  };
  const auto is_range = [&all = frequencies](bool logarithmic) {
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-12 * b; };
    return all.size() > 2 && (!logarithmic || all.front() > 0) &&
           std::ranges::equal(spaced(all.front(), all.back(), all.size(), logarithmic), all, close);
  };
  const auto add_word = [&](const char* key, std::string_view word) {
    if (attributes.empty() || attributes.back().first != key) {
      attributes.emplace_back(key, word);
    } else {
      attributes.back().second += fmt::format(", {}", word);
    }
  };
  if (is_range(true) || is_range(false)) {
    attributes = {{"from", text(frequencies.front())},
                  {"to", text(frequencies.back())},
                  {"points", std::to_string(frequencies.size())},
                  {"spacing", is_range(true) ? "log" : "linear"}};
  } else {
    for (const double f : frequencies) add_word("values", text(f));
  }
  for (const AcColumn column : columns)
    add_word("columns", ac_column_names.at(static_cast<std::size_t>(column)));
}

void SourceText::add_named() {
  for (const NamedFormula& each : generalised_.named) {
    const Symbol symbol = each.symbol.symbol();
    const auto dimension = dimension_of_symbol(each.symbol);
    auto& attributes = add(each.period ? "sampled" : "signal").attributes;
    attributes.emplace_back("name", symbol.name.code);
    if (each.period) attributes.emplace_back("period", formula(each.period, si::second));
    if (each.offset) attributes.emplace_back("offset", formula(each.offset, si::second));
    if (each.initial) attributes.emplace_back("initial", formula(each.initial, dimension));
    attributes.emplace_back("value", formula(each.value, dimension));
  }
}

void SourceText::add_run() {
  const Network& network = generalised_.network;
  if (const TransientSettings& run = network.transient; run.where.start != 0) {
    auto& attributes = add("transient").attributes;
    if (run.stop)
      attributes.emplace_back("stop",
                              formula(Rational::of(*run.stop) * generalised_.stretch, si::second));
    if (run.from > 0)
      attributes.emplace_back("from",
                              formula(Rational::of(run.from) * generalised_.stretch, si::second));
    attributes.emplace_back("points", std::to_string(run.points));
    if (run.start == Start::Steady) attributes.emplace_back("start", "steady");
  }
  add_band();
  for (std::size_t k = 0; k < network.probes.size(); ++k) {
    const Column& column = network.probes[k].column;
    auto& attributes = add("probe").attributes;
    attributes = {{"name", column.name},
                  {"value", formula(generalised_.probes[k], dimension_of(column.unit))}};
    // The result may no longer show that a temperature in °C is a difference.
    const bool difference = network.probes[k].difference && network.probes[k].scale == 1;
    if (!column.unit.empty()) attributes.emplace_back("unit", difference ? "K" : column.unit);
  }
}

Written SourceText::finish(const char* root, const std::string& title,
                           const std::vector<std::pair<Sym, std::string>>& scales) {
  add_named();
  const std::size_t parts = items_.size();
  add_run();
  const std::size_t shown = items_.size();
  for (std::size_t k = 0; k < generalised_.witnesses.size(); ++k) {
    add("probe").attributes = {
        {"name", fmt::format("witness {}", k)},
        {"value", formula(generalised_.probes[generalised_.network.probes.size() + k],
                          generalised_.witnesses[k].second.dimension)}};
  }
  const auto body = std::exchange(items_, {});
  for (const std::string& name : tables_)
    add("table").attributes = generalised_.network.surfaces.at(name).attributes;
  for (const Sym each : render::symbols_behind(std::vector(used_))) {
    const Symbol& symbol = each.symbol();
    const auto is_it = [&](const NamedFormula& named) {
      return named.symbol == each ||
             symbol.name.code == "previous(" + named.symbol.symbol().name.code + ")";
    };
    if (std::ranges::any_of(generalised_.named, is_it)) continue;
    const auto scale = std::ranges::find(scales, each, &std::pair<Sym, std::string>::first);
    auto& attributes = add("param", scale == scales.end() ? "" : scale->second).attributes;
    attributes.emplace_back("name", symbol.name.code);
    if (symbol.definition) {
      attributes.emplace_back("value", formula(symbol.definition, dimension_of(symbol.unit)));
    } else if (symbol.value) {
      attributes.emplace_back("value", literal(Rational::of(*symbol.value), symbol.unit, true));
    }
  }
  std::string text = fmt::format("<{} version=\"1\"", root);
  text += (title.empty() ? "" : xml_attribute("title", title)) + ">\n";
  const auto write = [&](const Item& item) {
    std::string comment = render::escape(item.comment, render::Script::Unicode);
    for (auto at = comment.find("--"); at != std::string::npos; at = comment.find("--"))
      comment.insert(at + 1, " ");
    if (!comment.empty()) text += "  <!-- " + comment + " -->\n";
    text += "  <" + item.tag;
    for (const auto& [key, value] : item.attributes) text += xml_attribute(key, value);
    text += "/>\n";
  };
  std::ranges::for_each(items_, write);
  for (std::size_t k = 0; k < shown; ++k) {
    if ((k == 0 && !items_.empty()) || k == parts) text += '\n';
    write(body[k]);
  }
  Written result{std::exchange(text, {}) + fmt::format("</{}>\n", root)};
  for (std::size_t k = shown; k < body.size(); ++k) write(body[k]);
  result.witnesses = text;
  return result;
}

}  // namespace galvo::conversion
