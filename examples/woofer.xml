<!-- A woofer with first guesses at its values, and putty on its cone for the added-mass test. -->
<netlist version="1" title="A woofer on the bench">
  <voltage-source name="amp" nodes="in 0" value="1 V"/>
  <resistor name="Re" nodes="in mid" value="6 Ohm"/>
  <inductor name="Le" nodes="mid emf" value="0.5 mH"/>
  <voice-coil name="Bl" nodes="emf 0 cone 0" value="8 N/A"/>

  <mass name="Mms" nodes="cone" value="15 g"/>
  <mass name="putty" nodes="cone" value="0 g"/>
  <spring name="Kms" nodes="cone 0" value="1 N/mm"/>
  <damper name="Rms" nodes="cone 0" value="1.6 N*s/m"/>

  <probe name="excursion" value="x(cone)" unit="mm"/>
</netlist>
