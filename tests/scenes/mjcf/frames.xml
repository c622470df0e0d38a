<!-- Every way to write an orientation, a mass and a joint, through nested classes and frames. -->
<mujoco>
  <compiler eulerseq="zYx" settotalmass="40" inertiagrouprange="0 3"/>
  <option timestep="0.003"/>
  <default>
    <geom size="0.05" contype="0" conaffinity="0"/>
    <joint damping="0.2" armature="0.01"/>
    <default class="long">
      <geom type="capsule" size="0.03 0.1" density="700" euler="10 20 30"/>
      <joint axis="1 2 0" stiffness="3" springref="20" range="-80 60"/>
      <default class="flat">
        <geom type="box" size="0.1 0.05 0.02" pos="0.02 0 0.01"/>
      </default>
    </default>
  </default>
  <asset>
    <mesh name="wedge" vertex="0 0 0  2 0 0  0 1 0  0 0 1  2 0 1" scale="0.1 0.2 -0.1"/>
    <mesh name="tent" vertex="0 0 0  0.2 0 0  0 0.1 0  0 0 0.3" face="0 2 1  0 1 3  1 2 3  2 0 3" inertia="exact"
          refpos="0.1 0 0" refquat="2 1 0 0"/>
  </asset>
  <worldbody>
    <body name="by_quat" pos="0 0 2" quat="2 1 0 1">
      <joint name="shoulder" type="ball" pos="0 0 0.1" stiffness="2"/>
      <geom type="ellipsoid" size="0.1 0.06 0.04" pos="0.05 0 0"/>
      <geom group="4" size="0.3"/>
      <body name="by_euler" pos="0.2 0 0" euler="30 40 50" childclass="long">
        <joint name="first" ref="15" pos="-0.05 0 0"/>
        <joint name="second" type="slide" axis="0 0 1" range="-1 1" springref="0.1" stiffness="300"/>
        <joint name="third" axis="0 0 1" pos="0 0.03 0"/>
        <geom/>
        <geom class="flat" zaxis="1 1 0"/>
        <frame pos="0 0.1 0" axisangle="1 1 1 70">
          <geom type="cylinder" fromto="0 0 0 0.1 0.1 0" size="0.02"/>
          <body name="by_xyaxes" pos="0 0 0.2" xyaxes="1 1 0 0 1 1">
            <joint/>
            <site name="wrist" pos="0.05 0 0.02" euler="20 0 50"/>
            <inertial pos="0.01 0.02 0.03" mass="2" fullinertia="0.03 0.04 0.05 0.001 -0.002 0.003"/>
            <body name="by_zaxis" pos="0.1 0 0" zaxis="0 -1 -2">
              <geom type="mesh" mesh="wedge" mass="0.5"/>
            </body>
          </body>
        </frame>
      </body>
    </body>
    <body name="by_axisangle" pos="1 0 2" axisangle="0 1 1 100">
      <freejoint/>
      <geom type="mesh" mesh="tent"/>
      <body pos="0 0.2 0">
        <joint name="flap" frictionloss="0.02"/>
        <geom type="box" fromto="0 0 0 0 0.2 0.1" size="0.03"/>
        <geom type="box" mesh="wedge"/>
      </body>
    </body>
    <body name="loose" pos="2 0 2" euler="5 6 7">
      <freejoint/>
      <inertial pos="0.1 0 0" euler="0 30 0" mass="1" diaginertia="0.02 0.03 0.04"/>
    </body>
    <body name="marker" mocap="true" pos="0 1 1" euler="90 0 0">
      <geom/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="shoulder" gear="1 -2 0.5" ctrlrange="-1 1"/>
    <motor joint="flap" gear="0.2" ctrlrange="-1 1"/>
  </actuator>
  <sensor>
    <force site="wrist"/>
    <torque site="wrist"/>
    <ballquat joint="shoulder"/>
    <ballangvel joint="shoulder"/>
  </sensor>
</mujoco>
