<?xml version="1.0"?>
<!-- A seven-joint arm, 1.2 m long, made of cylinders. -->
<robot name="arm">
  <material name="white"><color rgba="0.92 0.92 0.9 1"/></material>
  <material name="teal"><color rgba="0.1 0.6 0.62 1"/></material>
  <material name="graphite"><color rgba="0.22 0.23 0.26 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.06"/>
      <mass value="8"/>
      <inertia ixx="0.0434" ixy="0" ixz="0" iyy="0.0434" iyz="0" izz="0.0676"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.13" length="0.12"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.13" length="0.12"/></geometry>
    </collision>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.12" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0" upper="3.0" effort="300" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.1"/>
      <mass value="4"/>
      <inertia ixx="0.0206" ixy="0" ixz="0" iyy="0.0206" iyz="0" izz="0.0145"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.085" length="0.2"/></geometry>
      <material name="white"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.085" length="0.2"/></geometry>
    </collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.2" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="300" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.11"/>
      <mass value="4"/>
      <inertia ixx="0.0204" ixy="0" ixz="0" iyy="0.0204" iyz="0" izz="0.00845"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.11"/>
      <geometry><cylinder radius="0.065" length="0.22"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin rpy="1.5707963 0 0"/>
      <geometry><cylinder radius="0.0878" length="0.182"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.11"/>
      <geometry><cylinder radius="0.065" length="0.22"/></geometry>
    </collision>
  </link>

  <joint name="upper_twist" type="revolute">
    <parent link="upper_arm"/>
    <child link="upper_roll"/>
    <origin xyz="0 0 0.22" rpy="0 0 1.5707963"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0" upper="3.0" effort="150" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="upper_roll">
    <inertial>
      <origin xyz="0 0 0.09"/>
      <mass value="3"/>
      <inertia ixx="0.0108" ixy="0" ixz="0" iyy="0.0108" iyz="0" izz="0.0054"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.06" length="0.18"/></geometry>
      <material name="white"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.06" length="0.18"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_roll"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.18" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.3" upper="2.3" effort="150" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.1"/>
      <mass value="2.5"/>
      <inertia ixx="0.0099" ixy="0" ixz="0" iyy="0.0099" iyz="0" izz="0.00313"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.05" length="0.2"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin rpy="0 1.5707963 0"/>
      <geometry><cylinder radius="0.0675" length="0.14"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.05" length="0.2"/></geometry>
    </collision>
  </link>

  <joint name="forearm_twist" type="revolute">
    <parent link="forearm"/>
    <child link="forearm_roll"/>
    <origin xyz="0 0 0.2" rpy="0 0 -1.5707963"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-3.0" upper="3.0" effort="80" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="forearm_roll">
    <inertial>
      <origin xyz="0 0 0.08"/>
      <mass value="1.5"/>
      <inertia ixx="0.00396" ixy="0" ixz="0" iyy="0.00396" iyz="0" izz="0.00152"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.045" length="0.16"/></geometry>
      <material name="white"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.045" length="0.16"/></geometry>
    </collision>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm_roll"/>
    <child link="hand"/>
    <origin xyz="0 0 0.16" rpy="0 0.1 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="40" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="1"/>
      <inertia ixx="0.00119" ixy="0" ixz="0" iyy="0.00119" iyz="0" izz="0.000722"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.038" length="0.1"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin rpy="1.5707963 0 0"/>
      <geometry><cylinder radius="0.0513" length="0.106"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.038" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="wrist_twist" type="revolute">
    <parent link="hand"/>
    <child link="flange"/>
    <origin xyz="0 0 0.1" rpy="0 0 0.3"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0" upper="3.0" effort="40" velocity="2"/>
    <dynamics damping="0.5"/>
  </joint>

  <link name="flange">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.4"/>
      <inertia ixx="0.000233" ixy="0" ixz="0" iyy="0.000233" iyz="0" izz="0.000405"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.015"/>
      <geometry><cylinder radius="0.045" length="0.03"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.015"/>
      <geometry><cylinder radius="0.045" length="0.03"/></geometry>
    </collision>
  </link>

  <joint name="tool_mount" type="fixed">
    <parent link="flange"/>
    <child link="tool"/>
    <origin xyz="0 0 0.04" rpy="0 -1.5707963 0"/>
  </joint>

  <!-- Only a frame: its X axis points out of the flange. -->
  <link name="tool"/>
</robot>
