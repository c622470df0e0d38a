<?xml version="1.0"?>
<!-- A 1 kg cart on a 5 m rail, with a 0.2 kg pole of 1 m that swings freely. -->
<robot name="cartpole">
  <material name="steel"><color rgba="0.62 0.65 0.7 1"/></material>
  <material name="blue"><color rgba="0.16 0.42 0.8 1"/></material>
  <material name="orange"><color rgba="0.95 0.5 0.12 1"/></material>

  <link name="rail">
    <inertial>
      <mass value="20"/>
      <inertia ixx="2" ixy="0" ixz="0" iyy="60" iyz="0" izz="60"/>
    </inertial>
    <visual>
      <origin rpy="0 1.5707963 0"/>
      <geometry><cylinder radius="0.025" length="5.4"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="-2.7 0 -0.55"/>
      <geometry><box size="0.1 0.2 1.3"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="2.7 0 -0.55"/>
      <geometry><box size="0.1 0.2 1.3"/></geometry>
      <material name="steel"/>
    </visual>
  </link>

  <joint name="slide" type="prismatic">
    <parent link="rail"/>
    <child link="cart"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.4" upper="2.4" effort="50" velocity="10"/>
  </joint>

  <link name="cart">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.0067" ixy="0" ixz="0" iyy="0.0167" iyz="0" izz="0.0167"/>
    </inertial>
    <visual>
      <geometry><box size="0.4 0.2 0.2"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <geometry><box size="0.4 0.2 0.2"/></geometry>
    </collision>
  </link>

  <joint name="hinge" type="continuous">
    <parent link="cart"/>
    <child link="pole"/>
    <origin xyz="0 -0.13 0"/>
    <axis xyz="0 1 0"/>
  </joint>

  <link name="pole">
    <inertial>
      <origin xyz="0 0 0.5"/>
      <mass value="0.2"/>
      <inertia ixx="0.0167" ixy="0" ixz="0" iyy="0.0167" iyz="0" izz="0.00004"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.5"/>
      <geometry><cylinder radius="0.02" length="1"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin rpy="1.5707963 0 0"/>
      <geometry><cylinder radius="0.045" length="0.06"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.5"/>
      <geometry><cylinder radius="0.02" length="1"/></geometry>
    </collision>
  </link>
</robot>
