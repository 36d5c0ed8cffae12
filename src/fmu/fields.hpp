// How the solver's types go into an `Archive`.
#pragma once

#include "fmu/archive.hpp"
#include "solver/integrate/integrator.hpp"

namespace galvo {

void serialise(Archive& archive, Tape& tape);
void serialise(Archive& archive, Curve& serialised);
/// What a run needs of it. The caller gives it its labels.
void serialise(Archive& archive, Dae& dae);
/// It is read into a snapshot of the same DAE, which keeps what it points to.
void serialise(Archive& archive, Integrator::Snapshot& serialised);

}  // namespace galvo
