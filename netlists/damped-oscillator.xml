<!-- A steady push on a mass that a spring and a damper hold. The damper is worked out from the
     damping ratio zeta: set zeta to 1 for the quickest approach with no overshoot. -->
<netlist version="1" title="Damped oscillator">
  <param name="mass" value="2 kg"/>
  <param name="stiffness" value="800 N/m"/>
  <param name="zeta" value="0.15"/>

  <force-source name="push" nodes="block" value="8 N"/>
  <mass name="M" nodes="block" value="mass"/>
  <spring name="K" nodes="block 0" value="stiffness"/>
  <damper name="D" nodes="block 0" value="2 * zeta * sqrt(stiffness * mass)"/>

  <transient stop="2 s" points="501"/>
  <probe name="position" value="x(block)" unit="mm"/>
  <probe name="heat" value="power(D)" unit="mW"/>
</netlist>
