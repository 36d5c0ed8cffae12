<!-- A woofer in free air, from its Thiele-Small values, playing a 100 Hz tone. The cone's resonance
     near 41 Hz shows at the terminals as a peak of impedance, Re + Bl^2 / Rms = 46 Ohm: ask the
     ac command for the impedance at amp. -->
<netlist version="1" title="Loudspeaker">
  <param name="tone" value="100 Hz"/>

  <voltage-source name="amp" nodes="in 0" value="4 V * sin(2 * pi * tone * t)"/>
  <resistor name="Re" nodes="in mid" value="6 Ohm"/>
  <inductor name="Le" nodes="mid emf" value="0.5 mH"/>
  <voice-coil name="Bl" nodes="emf 0 cone 0" value="8 N/A"/>

  <mass name="Mms" nodes="cone" value="15 g"/>
  <spring name="Kms" nodes="cone 0" value="1 N/mm"/>
  <damper name="Rms" nodes="cone 0" value="1.6 N*s/m"/>

  <transient stop="60 ms" points="601"/>
  <probe name="excursion" value="x(cone)" unit="mm"/>
  <probe name="current" value="i(Le)" unit="A"/>
</netlist>
