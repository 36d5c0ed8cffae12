#include "graphics/schematic/signal_chain.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "graphics/schematic/labels.hpp"
#include "graphics/schematic/sheet.hpp"
#include "model/outline.hpp"

namespace galvo::drawing {
namespace {

constexpr std::size_t formula_columns = 30;
constexpr std::size_t formula_lines = 3;
constexpr double least_chain_width = 760;  // at which a row is full, unless the picture is wider
constexpr double chain_row = 116;

std::vector<std::string> broken_into_lines(std::string_view formula) {
  std::string text(formula);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  std::vector<std::string> lines;
  for (std::size_t at = 0; (at = text.find_first_not_of(' ', at)) != std::string::npos;) {
    const std::string word = text.substr(at, text.find(' ', at) - at);
    at += word.size();
    const bool fits = !lines.empty() && lines.back().size() + word.size() < formula_columns;
    if (fits || lines.size() == formula_lines) {
      lines.back() += " " + word;
    } else {
      lines.push_back(word);
    }
  }
  for (std::string& line : lines) line = picture::shortened(line, formula_columns + 8);
  return lines;
}

std::string reading_text(const Network& network, Signal read) {
  using enum Signal::Type;
  if (read.type != Through) return signal_text(network, read);
  const Domain domain = network.signature(read.a).ports.front().domain;
  return std::string(quantity(domain, Variable::Through).signal) + "(" +
         signal_text(network, read) + ")";
}

/// Each step comes after those that it reads, as far as a loop allows.
std::vector<std::size_t> chain_order(const std::vector<SignalStep>& steps) {
  std::vector<std::size_t> order;
  std::vector<bool> seen(steps.size());
  const auto visit = [&](const auto& self, std::size_t k) -> void {
    if (seen[k]) return;
    seen[k] = true;
    for (const auto& [name, from] : steps[k].inputs) {
      if (from) self(self, *from);
    }
    order.push_back(k);
  };
  for (std::size_t k = 0; k < steps.size(); ++k) visit(visit, k);
  return order;
}

/// A staircase marks a block that samples and holds.
void add_hold_mark(Picture& picture, Point at) {
  picture.line({at + Point{-9, 6}, at + Point{-3, 6}, at + Point{-3, 0}, at + Point{3, 0},
                at + Point{3, -6}, at + Point{9, -6}},
               {.width = 1.2});
}

/// The block and its arrows, with the middle of its left side at the origin. The arrow of its
/// output ends at the right of the picture.
Picture block_of(const SignalStep& step, std::optional<std::size_t> before,
                 const std::string& output) {
  using namespace picture;
  std::vector<std::string> named;
  for (const auto& [name, from] : step.inputs) {
    if (!from || from != before) named.push_back(shortened(name, 20));
  }
  const double pitch = Sheet::width(named) + 6;
  const double mark = step.sampled ? 24 : 0;
  const double width =
      std::max(Sheet::width(step.lines) + mark + 12, pitch * static_cast<double>(named.size()));
  const double half = 9 + 7.5 * static_cast<double>(step.lines.size());
  Picture block;
  block.meaning = {
      .purpose = Purpose::Symbol, .owner = std::hash<std::string>{}(step.name), .part = step.name};
  block.rectangle({0, -half, width, half},
                  {.fill = step.is_instance ? colours::faint : colours::tint});
  if (step.sampled) add_hold_mark(block, {16, 0});
  double y = 16.5 - half;
  for (const std::string& line : step.lines)
    block.text({{(width + mark) / 2, std::exchange(y, y + 15)}, line, Anchor::Middle, 12});
  block.meaning.purpose = Purpose::Other;
  double x = (width - pitch * static_cast<double>(named.size()) + pitch) / 2;
  for (const std::string& name : named) {
    block.arrow({x, -half - 20}, {x, -half}, {.colour = colours::blue});
    block.text(
        {{std::exchange(x, x + pitch), -half - 29}, name, Anchor::Middle, 12, colours::blue});
  }
  const double arrow = std::max(44.0, Sheet::width({output}) + 22);
  block.arrow({width, 0}, {width + arrow, 0}, {.colour = colours::blue});
  block.text({{width + 7, -11}, output, Anchor::Start, 12, colours::blue});
  return block;
}

}  // namespace

std::vector<SignalStep> signal_steps(const Network& network, bool open) {
  if (!network.outline) return {};
  const Outline& outline = *network.outline;
  std::vector<SignalStep> steps;
  std::map<std::uint32_t, std::size_t> step_of;
  for (const auto& [k, formula] : outline.signals) {
    const NamedSignal& signal = network.named[k];
    const auto owner = std::ranges::find_if(outline.instances, [&](const Outline::Instance& each) {
      return !open && signal.name.starts_with(each.name + ".");
    });
    if (owner == outline.instances.end()) {
      steps.push_back({signal.name, broken_into_lines(formula.text), signal.is_sampled()});
      if (signal.is_sampled())
        steps.back().lines.push_back("every " + picture::quantity_text(signal.period, "s"));
    } else if (steps.empty() || steps.back().name != owner->name) {
      steps.push_back({owner->name,
                       {picture::shortened(owner->name), picture::shortened(owner->subcircuit)},
                       false,
                       true});
    }
    step_of[k] = steps.size() - 1;
  }
  check_drawable(steps.size());
  for (const auto& [k, formula] : outline.signals) {
    for (const Signal read : formula.reads) {
      const bool named = read.type == Signal::Type::Named || read.type == Signal::Type::Previous;
      const auto from = named ? std::optional(step_of.at(read.a)) : std::nullopt;
      if (from != step_of.at(k)) steps[step_of.at(k)].inputs[reading_text(network, read)] = from;
    }
  }
  return steps;
}

void add_signals(Picture& picture, const Network& network, const Look& look) {
  const std::vector<SignalStep> steps = signal_steps(network, look.open);
  const picture::Box above = picture.shapes.empty() ? picture::Box{0, 0, 0, 0} : picture.bounds();
  const double right = above.left + std::max(above.width(), least_chain_width);
  Point at{above.left, above.bottom + chain_row - 20};
  std::optional<std::size_t> before;
  for (const std::size_t k : chain_order(steps)) {
    const SignalStep& step = steps[k];
    const bool has_out =
        std::ranges::count(network.named, step.name + ".out", &NamedSignal::name) > 0;
    const std::string output = picture::shortened(step.name) + (has_out            ? ".out"
                                                                : step.is_instance ? ".…"
                                                                                   : "");
    const bool follows = std::ranges::any_of(
        step.inputs, [&](const auto& each) { return before && each.second == before; });
    Picture block = block_of(step, before, output);
    if (before && !follows) at.x += 28;
    if (before && at.x + block.bounds().right > right) {
      at = {above.left, at.y + chain_row};
      block = block_of(step, std::nullopt, output);
    }
    const double length = std::floor(block.bounds().right) - 1;
    picture.append(std::move(block), at);
    at.x += length;
    before = k;
  }
}

}  // namespace galvo::drawing
