<mujoco>
  <worldbody>
    <body name="cart">
      <joint name="rail" type="slide" axis="1 0 0"/>
      <geom type="box" size="0.2 0.1 0.1" mass="2"/>
    </body>
  </worldbody>
  <tendon><fixed name="cord"><joint joint="rail" coef="2"/></fixed></tendon>
  <actuator><motor name="push" joint="rail"/></actuator>
  <sensor><jointpos name="place" joint="rail"/><tendonpos name="length" tendon="cord"/></sensor>
</mujoco>
