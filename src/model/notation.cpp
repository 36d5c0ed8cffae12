#include "model/notation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

using Texts = std::vector<std::optional<Excerpt>>;

/// The items of a list, which may stand in square brackets.
std::vector<Excerpt> items_of(Excerpt text) {
  std::string_view inner = trim(text.text);
  if (inner.starts_with('[') && inner.ends_with(']')) inner = inner.substr(1, inner.size() - 2);
  return split_outside_brackets(text.sub(inner), ",;");
}

/// Whether its commas are a decimal mark or part the thousands, as in "0,5" and "1,250,000".
bool is_one_number(Excerpt text, const std::vector<Excerpt>& items) {
  if (items.size() < 3) return items.size() == 1 || text.text.find(", ") == std::string_view::npos;
  return std::all_of(items.begin() + 1, items.end(), [](const Excerpt& item) {
    return item.text.size() >= 3 && *(item.text.data() - 1) == ',' &&
           std::ranges::all_of(item.text.substr(0, 3), is_digit) &&
           (item.text.size() == 3 || !is_digit(item.text[3]));
  });
}

/// In "2, 3, 4 g*cm^2" the unit may be meant for all, though it binds to the last.
void require_own_units(const std::vector<Excerpt>& items, Scope& scope) {
  const auto unit = scope.unit_of(items.back());
  if (!unit || unit->size() == 1) return;
  for (const Excerpt& item : items) {
    if (plain_number(item.text).value_or(0) == 0) continue;
    throw ParseError{item.span(),
                     fmt::format("{} reads two ways: in SI, and in {} like the last of the list",
                                 quote(item.text), unit->spelling),
                     "give each its unit"};
  }
}

void spread_inertia(const ComponentType& type, Texts& texts, Scope& scope) {
  const std::size_t k = type.find("inertia");
  const std::optional<Excerpt> whole = k < texts.size() ? texts[k] : std::nullopt;
  if (!whole) return;
  const std::vector<Excerpt> items = items_of(*whole);
  if (is_one_number(*whole, items)) return;
  texts[k].reset();
  if (items.size() != 3 && items.size() != 6) {
    throw ParseError{whole->span(),
                     fmt::format("'inertia' has {} values, but takes 1, 3 or 6", items.size()),
                     "write the principal moments, or Ixx, Iyy, Izz, Ixy, Ixz and Iyz"};
  }
  require_own_units(items, scope);
  static constexpr std::array order = {"Ixx", "Iyy", "Izz", "Ixy", "Ixz", "Iyz"};
  for (std::size_t item = 0; item < items.size(); ++item) {
    // One that is given by its own name, as an option may do, stands.
    if (auto& entry = texts[type.find(order.at(item))]; !entry) entry = items[item];
  }
}

/// Nothing for a list that is not along one of the three axes.
std::optional<double> number_of_axis(Excerpt text, const std::vector<Excerpt>& items) {
  if (items.size() == 3) {
    const auto is_zero = [](const Excerpt& item) { return plain_number(item.text) == 0; };
    const auto along = std::ranges::find_if_not(items, is_zero);
    if (along == items.end())
      throw ParseError{text.span(), "the axis has no direction", "write x, y or z"};
    const auto size = plain_number(along->text);
    if (!size || std::ranges::count_if(items, is_zero) != 2) return std::nullopt;
    return std::copysign(static_cast<double>(along - items.begin() + 1), *size);
  }
  std::string word = to_lower(trim(text.text));
  const double sign = word.starts_with('-') ? -1 : 1;
  if (word.starts_with('-') || word.starts_with('+')) word.erase(0, 1);
  if (word.size() == 1 && word[0] >= 'x' && word[0] <= 'z') return sign * (word[0] - 'x' + 1);
  throw ParseError{text.span(), quote(text.text) + " is not an axis",
                   "write x, y, z, one of those with a minus, or a direction such as 1, 1, 0"};
}

Expr spread_axis(const ComponentType& type, Excerpt text, Texts& texts, Pool& pool) {
  const std::vector<Excerpt> items = items_of(text);
  if (const auto number = number_of_axis(text, items)) return pool.constant(*number);
  for (std::size_t k = 0; k < 3; ++k) texts[type.find(axis_names[k])] = items[k];
  return {};
}

Expr read_axes(Excerpt text, Pool& pool) {
  const std::string word = to_lower(trim(text.text));
  if (word == "frame" || word == "body") return pool.constant(word == "body" ? 1 : 0);
  throw ParseError{text.span(), "'axes' must be \"frame\" or \"body\"",
                   "with \"body\", the force and the torque turn with the body"};
}

std::vector<WrittenTurn> read_turns(Excerpt text, bool constant) {
  std::vector<WrittenTurn> turns;
  for (std::string_view rest = trim(text.text); !rest.empty() || turns.empty();) {
    const std::string letter = to_lower(rest.substr(0, 1));
    const std::string_view call = trim(rest.substr(letter.size()));
    if (letter < "x" || letter > "z" || !call.starts_with('(')) {
      throw ParseError{text.sub(rest).span(), "a turn must begin with x(, y( or z(",
                       "write the turns in order, as in z(psi) x(theta) z(phi)"};
    }
    std::size_t close = 1;
    for (int depth = 1; depth > 0; ++close) {
      if (close == call.size())
        throw ParseError{text.sub(call.substr(0, 1)).span(), "this bracket is never closed",
                         "add a ')'"};
      depth += (call[close] == '(' ? 1 : 0) - (call[close] == ')' ? 1 : 0);
    }
    turns.push_back(
        {static_cast<std::size_t>(letter[0] - 'x'), text.sub(call.substr(1, close - 2)), constant});
    rest = trim(call.substr(close));
    if (rest.starts_with(',') || rest.starts_with('*')) rest = trim(rest.substr(1));
  }
  return turns;
}

/// How many right angles it is, if it is written with no names and is a whole number of them.
std::optional<double> right_angles(Excerpt angle, Scope& scope) {
  try {
    Report ignored(scope.context().network.sources);
    const double count = evaluate_constant(angle, si::one, ignored) / (std::numbers::pi / 2);
    if (std::abs(count) <= 4 && std::abs(count - std::round(count)) < 1e-14)
      return std::round(count);
  } catch (const ParseError&) {  // NOLINT(bugprone-empty-catch): it has names
  }
  return std::nullopt;
}

}  // namespace

std::vector<WrittenTurn> spread_notation(const ComponentType& type, Texts& texts,
                                         Attributes& values, Scope& scope) {
  spread_inertia(type, texts, scope);
  Pool& pool = scope.context().scratch;
  std::vector<WrittenTurn> turns;
  for (std::size_t k = 0; k < texts.size(); ++k) {
    const AttributeSpec& spec = type.attributes[k];
    const std::optional<Excerpt> text = texts[k];
    if (spec.role != Role::Notation || !text) continue;
    if (spec.name == "axis") {
      values[k] = spread_axis(type, *text, texts, pool);
    } else if (spec.name == "axes") {
      values[k] = read_axes(*text, pool);
    } else if (const std::size_t angle = type.find("angle"); angle < texts.size() && texts[angle]) {
      throw ParseError{text->span(), "it has both an 'angle' and a 'rotation'",
                       "put the angle in the rotation, as z(ANGLE)"};
    } else {
      turns = read_turns(*text, type.joint.has_value());
    }
  }
  return turns;
}

void append_turns(const std::vector<WrittenTurn>& turns, Scope& scope, Names& names,
                  Attributes& values) {
  Pool& pool = scope.context().scratch;
  for (const WrittenTurn& turn : turns) {
    if (turn.constant) static_cast<void>(scope.constant(turn.angle, si::one));
    const auto quarters = right_angles(turn.angle, scope);
    const Expr angle = quarters ? pool.constant(0) : scope.bind(turn.angle, si::one, names).value;
    values.insert(values.end(), {pool.constant(static_cast<double>(turn.axis)),
                                 pool.constant(quarters.value_or(0)), angle});
  }
}

Attitude constant_attitude(const std::string& text, Pool& pool) {
  Sources sources;
  Report report(sources);
  Attitude attitude;
  try {
    for (const WrittenTurn& turn : read_turns(sources.add("rotation", text), true))
      attitude.append({turn.axis, pool.constant(evaluate_constant(turn.angle, si::one, report))});
  } catch (const ParseError& mistake) {
    report.error(mistake);
  }
  report.throw_if_failed();
  return attitude;
}

Attitude appended_turns(const ComponentType& type, const Attributes& values,
                        const std::function<Expr(Expr)>& expand) {
  Attitude attitude;
  for (std::size_t k = type.attributes.size(); k < values.size(); k += 3) {
    attitude.append({static_cast<std::size_t>(values[k].value()), expand(values[k + 2]),
                     static_cast<int>(values[k + 1].value())});
  }
  return attitude;
}

}  // namespace galvo
