// GALVO_SEED and GALVO_MODELS choose other models, and more of them.

#include "support/random_switching.hpp"
#include "support/random_trials.hpp"

namespace galvo::test {
namespace {

class RandomPeriodic : public RandomMachines {
 protected:
  /// Against the last period of a plain run, which is made longer until two of them agree.
  void compare_with_long_run(const std::string& elements, int probes, double period) {
    if (setting("GALVO_SHOW", 0) != 0) fmt::print("<netlist>\n{}</netlist>\n", elements);
    const Model own = model(elements);
    const PeriodicResult ours = periodic(own, {.period = period, .points = machine_rows});
    if (!ours.sure) throw Doubt();  // NOLINT(bugprone-std-exception-baseclass)
    Columns earlier;
    for (const double periods : {20, 61, 200, 601, 2000, 6001}) {
      TransientOptions run{.stop = periods * period, .points = machine_rows, .rtol = 1e-9};
      run.from = (periods - 1) * period;
      const Columns last = columns_of(simulate(own, run).table, probes);
      if (difference(columns_of(ours.table, probes), last) < 1e-4) return;
      if (!earlier.empty() && difference(earlier, last) < 1e-6) {
        ADD_FAILURE() << difference(columns_of(ours.table, probes), last) << " off:\n" << elements;
        return;
      }
      earlier = last;
    }
    ++unchecked;
  }
};

/// All its sources have the frequency 2 rad/s or its double, and each mass has some damping.
Machine periodic_machine(std::uint32_t seed) {
  using Law = MachinePart::Law;
  Machine machine = random_machine(seed, Temper::Mild);
  for (MachinePart& part : machine.parts) {
    if (part.law == Law::Supply || part.law == Law::Push || part.law == Law::Timer)
      part.r = part.r > 3 ? 4 : 2;
  }
  for (int node = machine.electrical + 1; node <= machine.nodes; ++node)
    machine.parts.push_back({Law::Damper, node, 0, 0, 0.4});
  return machine;
}

TEST_F(RandomPeriodic, MachinesMatchALongRun) {
  each_seed(
      [&](std::uint32_t seed) {
        const Machine machine = periodic_machine(seed);
        compare_with_long_run(elements_of(machine), machine.nodes, std::numbers::pi);
      },
      8);
}

TEST_F(RandomPeriodic, ConvertersMatchALongRun) {
  each_seed(
      [&](std::uint32_t seed) {
        compare_with_long_run(Converter(seed).elements(machine_rows), 2, Converter::period);
      },
      6);
}

}  // namespace
}  // namespace galvo::test
