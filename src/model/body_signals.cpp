// The signals of bodies and joints, as expressions name them.

#include "model/body_signals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/signals.hpp"

namespace galvo {
namespace {

struct VectorWord {
  char letter;
  BodySignal::Of of;
  bool turning;
  Variable variable;
};

constexpr std::array<VectorWord, 7> vector_words = {
    {{'v', BodySignal::Of::Velocity, false, Variable::Across},
     {'w', BodySignal::Of::Spin, true, Variable::Across},
     {'p', BodySignal::Of::Momentum, false, Variable::ThroughIntegral},
     {'h', BodySignal::Of::AngularMomentum, true, Variable::ThroughIntegral},
     {'l', BodySignal::Of::MomentOfMomentum, true, Variable::ThroughIntegral},
     {'f', BodySignal::Of::Force, false, Variable::Through},
     {'t', BodySignal::Of::Torque, true, Variable::Through}}};

}  // namespace

bool SignalNames::is_place(std::string_view name) const {
  if (body_ == absent) return false;
  return name == "x" || name == "y" || name == "z" ||
         (name == "r" && !is_parameter(name) && !coordinate(name));
}

Typed SignalNames::place(std::string_view name) {
  const Quantity length = quantity(domain_of_motion(false), Variable::AcrossIntegral);
  if (name == "r") return input(BodySignal{body_, BodySignal::Of::Length}.signal(), length);
  const auto axis = static_cast<std::uint32_t>(name[0] - 'x');
  return input(BodySignal{.part = body_, .axis = axis}.signal(), length);
}

Typed SignalNames::of_body(const Syntax& signal, PartId body, std::string_view axis) {
  if (!layout_.types[body]->is(Behaviour::Body) || signal.operands.size() > 1) {
    throw ParseError{signal.span(), fmt::format("{}() takes one body", axis),
                     "for a node or a coordinate, write x(NAME)"};
  }
  const auto index = static_cast<std::uint32_t>(std::ranges::find(axes, axis) - axes.begin());
  return input(BodySignal{.part = body, .axis = index}.signal(),
               quantity(domain_of_motion(axis == "angle"), Variable::AcrossIntegral));
}

/// f() is the tension of a rod, a cord or a spring, and x() the distance between its ends.
Typed SignalNames::of_line(const Syntax& signal, PartId part, std::string_view word) {
  BodySignal read{part, word == "f" ? BodySignal::Of::Tension : BodySignal::Of::Length};
  if (signal.operands.size() > 1) {
    const double stretch = plain_number(signal.operands[1].word).value_or(0);
    const auto most = static_cast<double>(layout_.skeleton.links.at(part).over.size() + 1);
    if (word != "f" || stretch < 1 || stretch > most || stretch != std::floor(stretch)) {
      throw ParseError{signal.operands[1].span(),
                       fmt::format("{} has no such stretch", quote(signal.operands[0].word)),
                       "f(CORD, 2) is the tension after the first pulley or peg"};
    }
    read.detail = static_cast<std::uint32_t>(stretch) - 1;
  }
  return input(read.signal(), quantity(domain_of_motion(false),
                                       word == "f" ? Variable::Through : Variable::AcrossIntegral));
}

std::optional<Typed> SignalNames::of_mechanism(const Syntax& signal, PartId part,
                                               std::string_view word) {
  const ComponentType& type = *layout_.types[part];
  const bool is_line = type.joint >= JointKind::Rod;
  if (is_line && (word == "f" || (word == "x" && type.joint != JointKind::Cord)))
    return of_line(signal, part, word);
  if (std::ranges::count(axes, word) > 0 && (word != "x" || type.is(Behaviour::Body)))
    return of_body(signal, part, word);
  const auto* const vector = std::ranges::find(vector_words, word[0], &VectorWord::letter);
  if (word.size() != 2 || word[1] < 'x' || word[1] > 'z' || vector == vector_words.end())
    return std::nullopt;

  const bool of_joint = vector->variable == Variable::Through;
  if (of_joint ? !type.joint : !type.is(Behaviour::Body)) {
    throw ParseError{
        signal.span(),
        fmt::format("{}() takes a {}, and {} is a {}", word, of_joint ? "joint" : "body",
                    quote(signal.operands[0].word), type.tag),
        "a body has vx, wx, px, hx and lx, and a joint has fx and tx; so for y and z"};
  }
  BodySignal read{part, vector->of, static_cast<std::uint32_t>(word[1] - 'x')};
  if (signal.operands.size() > 1) {
    const PartId other = this->part(signal.operands[1].source);
    if (!layout_.types[other]->is(Behaviour::Body)) {
      throw ParseError{signal.operands[1].span(), quote(signal.operands[1].word) + " is not a body",
                       "a second argument names the body in whose axes the vector is given"};
    }
    read.detail = other + 1;
  }
  return input(read.signal(), quantity(domain_of_motion(vector->turning), vector->variable));
}

}  // namespace galvo
