#include "fmu/archive.hpp"

#include "fmu/compiled_model.hpp"
#include "lagrangian/assemble.hpp"
#include "solver/events/discrete_state.hpp"
#include "solver/system.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

/// The equations, their Jacobian and the probes, at a point that has nothing special about it.
std::vector<double> values_of(const Dae& dae, std::size_t probes) {
  const std::vector<double> y = nudged(dae.start, std::vector<double>(dae.size(), 1));
  const std::vector<double> modes = modes_at(dae, y);
  const EvaluationContext context{.origin = 1e-3, .modes = modes.data()};
  System system(dae);
  system.equations.linearise(y.data(), context);
  std::vector<double> values = system.matrix(2.5);
  for (const SparseMap* map : {&dae.equations, &dae.invariants, &dae.probes, &dae.energy}) {
    std::vector<double> rows(dae.size() + probes + total::count);
    MapRun(*map).evaluate(y.data(), context, rows);
    values.insert(values.end(), rows.begin(), rows.end());
  }
  return values;
}

TEST(Archive, EveryShippedModelReadsBackAsItWas) {
  std::size_t models = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GALVO_ROOT "/netlists")) {
    if (!entry.is_regular_file()) continue;
    SCOPED_TRACE(entry.path());
    const Model given = load(entry.path());
    const Network& network = given.network();
    const Dae dae = assemble(network, {.energy = true, .stage = Stage::Run, .settable = true});
    const std::string bytes = to_bytes(fmu::record_of(dae, network.curves));
    const auto read = fmu::dae_of(from_bytes(bytes));
    EXPECT_TRUE(to_bytes(fmu::record_of(read->dae, read->curves)) == bytes);
    EXPECT_EQ(values_of(read->dae, network.probes.size()), values_of(dae, network.probes.size()));
    ++models;
  }
  EXPECT_GT(models, 50);
}

TEST(Archive, ChangedOrShortenedBytesAreRefused) {
  Record record;
  Archive::writing(record).write(std::vector{1.5, 2.5}, std::string("text"));
  const std::string bytes = to_bytes(record);
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    std::string changed = bytes;
    ++changed[k];
    EXPECT_THROW(static_cast<void>(from_bytes(changed)), InputError);
    EXPECT_THROW(static_cast<void>(from_bytes(bytes.substr(0, k))), InputError);
  }
}

}  // namespace
}  // namespace galvo::test
