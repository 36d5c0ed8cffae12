#include "netlist/bondgraph/element_rules.hpp"

namespace galvo::bonds {
namespace {

using RuleKey = ElementRule::Key;

constexpr RuleKey name_key = {"name", "its name, for its bonds to use", true};
constexpr RuleKey domain_key = {
    "domain", "electrical, translational, rotational, thermal, fluid or magnetic"};
constexpr RuleKey modulus_key = {"value",
                                 "the modulus, which may read signals; port 1 is the bond into it"};

std::vector<RuleKey> source_keys(std::string_view imposed, std::string_view integral) {
  return {name_key,
          {"value", imposed},
          {integral, "in place of that: its integral from the start"},
          {"dc", "its value in a steady state, if not that at t = 0"},
          {"ac", "its amplitude for a frequency response"},
          {"phase", "the angle of that"},
          {"gain", "what it imposes, over its value"},
          {"input", "the quantity that its value is in, if it has a gain"},
          domain_key};
}

std::vector<RuleKey> resistor_keys() {
  return {name_key,
          {"value", R"(the resistance; with several bonds, a matrix such as "2, 1; 1, 3")"},
          {"effort", "a law in f; with several bonds, one for each in f1, f2..."},
          {"flow", "a law in e; with several bonds, one for each in e1, e2..."},
          {"conductance", "the matrix of f = G e"},
          {"friction", "the effort at which it slips"},
          {"min", "the lower limit of a stop, or of an amplifier's output"},
          {"max", "the upper limit"},
          {"restitution", "of a stop: the flow of a rebound over that of the impact"},
          {"bounds", "displacement or momentum: what a stop limits"},
          {"valve", "forward or reverse: the way that it lets a flow pass"},
          {"closed", "when it is a closed switch"},
          {"opens", "if given, that stays closed until this holds"},
          {"closed0", "1 if such a switch starts closed"},
          {"on", "as for a switch"},
          {"off", "as for a switch"},
          {"amplifier", "direct or inverting: an op-amp from its first bond to its second"},
          domain_key};
}

}  // namespace

const std::vector<ElementRule>& element_rules() {
  static const std::vector<ElementRule> all = {
      {"Se", "a source of effort: e = value",
       source_keys("the effort, in time and signals", "momentum")},
      {"Sf", "a source of flow: f = value",
       source_keys("the flow, in time and signals", "displacement")},
      {"R", "a resistor: e = value f", resistor_keys()},
      {"C",
       "a store of displacement: q = value e",
       {name_key,
        {"value", R"(the compliance; with several bonds, a matrix such as "2, 1; 1, 3")"},
        {"effort", "a law in q"},
        {"displacement", "a law in e"},
        {"stiffness", "the matrix of e = K q"},
        {"energy", "a formula in q1, q2..."},
        {"capacitance", "a law in the displacement q of a second bond"},
        {"q0", "its displacement at the start"},
        {"e0", "in place of that: its effort"},
        domain_key}},
      {"I",
       "a store of momentum: p = value f",
       {name_key,
        {"value", R"(the inertance; with several bonds, a matrix such as "2, 1; 1, 3")"},
        {"flow", "a law in p"},
        {"momentum", "a law in f"},
        {"energy", "a formula in p1, p2..."},
        {"inductance", "a law in the displacement q of a second bond"},
        {"flux", "its momentum, in its flow f and in that q"},
        {"p0", "its momentum at the start"},
        {"f0", "in place of that: its flow"},
        {"q0", "where a second bond starts"},
        domain_key}},
      {"TF", "a transformer: e1 = value e2 and f2 = value f1", {name_key, modulus_key}},
      {"GY",
       "a gyrator: e1 = value f2 and e2 = value f1",
       {name_key, modulus_key, {"conductance", "in place of that: its inverse"}}},
      {"junction",
       "bonds that share an effort or a flow",
       {name_key,
        {"type", "0 for one effort, or 1 for one flow", true},
        domain_key,
        {"q0", "of a 1-junction: where its displacement starts"}}},
      {"bond",
       "an effort and a flow, pointing the way of positive power",
       {{"from", "the element or junction at its tail", true},
        {"to", "the one at its head", true},
        {"stroke", "from or to: the end that is given the effort; it may be left out"},
        domain_key}}};
  return all;
}

}  // namespace galvo::bonds
