<mujoco model="builtin_336913281">
 <compiler angle="radian" inertiagrouprange="3 3" usethread="false" meshdir="../../../assets" texturedir="../../../assets" />
 <option timestep="0.008" integrator="implicitfast" cone="elliptic" impratio="100" sleep_tolerance="0.001" jacobian="dense">
  <flag sleep="enable" />
 </option>
 <size memory="32M" />
 <statistic extent="2" center="0 0 1" />
 <visual>
  <map znear="0.005" zfar="30" />
  <headlight ambient="0.5 0.5 0.5" diffuse="0.25 0.25 0.25" specular="0 0 0" />
 </visual>
 <default>
  <geom solref="0.016 1" />
 </default>
 <asset>
  <material name="robot_white" rgba="0.93 0.93 0.92 1" specular="0.3" shininess="0.4" />
  <material name="robot_dark" rgba="0.13 0.14 0.16 1" specular="0.3" shininess="0.4" />
  <material name="robot_grey" rgba="0.42 0.45 0.5 1" specular="0.3" shininess="0.4" />
  <mesh name="panda_link0" file="panda/link0.stl" inertia="shell" />
  <mesh name="panda_link1" file="panda/link1.stl" inertia="shell" />
  <mesh name="panda_link2" file="panda/link2.stl" inertia="shell" />
  <mesh name="panda_link3" file="panda/link3.stl" inertia="shell" />
  <mesh name="panda_link4" file="panda/link4.stl" inertia="shell" />
  <mesh name="panda_link5" file="panda/link5.stl" inertia="shell" />
  <mesh name="panda_link6" file="panda/link6.stl" inertia="shell" />
  <mesh name="panda_link7" file="panda/link7.stl" inertia="shell" />
  <mesh name="panda_hand" file="panda/hand.stl" inertia="shell" />
  <mesh name="panda_finger" file="panda/finger.stl" inertia="shell" />
  <material name="finish_0" rgba="0.96 0.96 0.95 1" specular="0" shininess="0.5" />
  <texture name="planks" type="2d" file="textures/planks.png" />
  <material name="finish_1" rgba="0.5 0.35 0.24 1" specular="0.2" shininess="0.5" texture="planks" texuniform="true" texrepeat="1.5384615 1.5384615" />
  <texture name="stripes" type="2d" file="textures/stripes.png" />
  <material name="finish_2" rgba="0.95 0.94 0.91 1" specular="0" shininess="0.5" texture="stripes" texuniform="true" texrepeat="3.0769231 3.0769231" />
  <material name="finish_3" rgba="0.94 0.94 0.92 1" specular="0.2" shininess="0.5" />
  <material name="finish_4" rgba="0.8 0.62 0.43 1" specular="0.2" shininess="0.5" texture="planks" texuniform="true" texrepeat="1.5384615 1.5384615" />
  <texture name="brick" type="2d" file="textures/brick.png" />
  <material name="finish_5" rgba="0.86 0.78 0.67 1" specular="0" shininess="0.5" texture="brick" texuniform="true" texrepeat="3.0769231 3.0769231" />
  <texture name="terrazzo" type="2d" file="textures/terrazzo.png" />
  <material name="finish_6" rgba="0.92 0.91 0.88 1" specular="0.35" shininess="0.5" texture="terrazzo" texuniform="true" texrepeat="3.3333333 3.3333333" />
  <texture name="subway" type="2d" file="textures/subway.png" />
  <material name="finish_7" rgba="0.6 0.74 0.9 1" specular="0" shininess="0.5" texture="subway" texuniform="true" texrepeat="3.0769231 3.0769231" />
  <texture name="marble" type="2d" file="textures/marble.png" />
  <material name="finish_8" rgba="0.62 0.72 0.76 1" specular="0.35" shininess="0.5" texture="marble" texuniform="true" texrepeat="1.8181818 1.8181818" />
  <texture name="plaster" type="2d" file="textures/plaster.png" />
  <material name="finish_9" rgba="0.66 0.65 0.63 1" specular="0" shininess="0.5" texture="plaster" texuniform="true" texrepeat="1.5384615 1.5384615" />
  <material name="finish_10" rgba="0.96 0.88 0.54 1" specular="0" shininess="0.5" texture="stripes" texuniform="true" texrepeat="3.0769231 3.0769231" />
  <texture name="front_door" type="2d" file="textures/front_door.png" />
  <material name="finish_11" rgba="0.432 0.279 0.189 1" specular="0.2" shininess="0.5" texture="front_door" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_0" file="meshes/picture.obj" scale="0.0065 0.5 1.04" inertia="shell" />
  <texture name="garden" type="2d" file="textures/garden.png" />
  <material name="finish_12" rgba="1 1 1 1" specular="0" shininess="0.5" texture="garden" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_1" file="meshes/picture.obj" scale="0.002 0.79 0.515" inertia="shell" />
  <mesh name="frame_2" file="meshes/frame.obj" scale="0.006 0.8 0.525" inertia="shell" />
  <texture name="fabric" type="2d" file="textures/fabric.png" />
  <material name="finish_13" rgba="0.324 0.648 0.72 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="curtains_3" file="meshes/curtains.obj" scale="0.011 0.9 0.615" inertia="shell" />
  <mesh name="picture_4" file="meshes/picture.obj" scale="0.002 0.59 0.515" inertia="shell" />
  <mesh name="frame_5" file="meshes/frame.obj" scale="0.006 0.6 0.525" inertia="shell" />
  <mesh name="curtains_6" file="meshes/curtains.obj" scale="0.011 0.7 0.615" inertia="shell" />
  <mesh name="picture_7" file="meshes/picture.obj" scale="0.002 0.84 0.515" inertia="shell" />
  <mesh name="frame_8" file="meshes/frame.obj" scale="0.006 0.85 0.525" inertia="shell" />
  <mesh name="curtains_9" file="meshes/curtains.obj" scale="0.011 0.95 0.615" inertia="shell" />
  <mesh name="picture_10" file="meshes/picture.obj" scale="0.002 0.49 0.515" inertia="shell" />
  <mesh name="frame_11" file="meshes/frame.obj" scale="0.006 0.5 0.525" inertia="shell" />
  <material name="finish_14" rgba="0.396 0.54 0.768 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="curtains_12" file="meshes/curtains.obj" scale="0.011 0.6 0.615" inertia="shell" />
  <mesh name="picture_13" file="meshes/picture.obj" scale="0.002 0.54 0.515" inertia="shell" />
  <mesh name="frame_14" file="meshes/frame.obj" scale="0.006 0.55 0.525" inertia="shell" />
  <mesh name="curtains_15" file="meshes/curtains.obj" scale="0.011 0.65 0.615" inertia="shell" />
  <mesh name="picture_16" file="meshes/picture.obj" scale="0.002 0.79 0.515" inertia="shell" />
  <mesh name="frame_17" file="meshes/frame.obj" scale="0.006 0.8 0.525" inertia="shell" />
  <mesh name="curtains_18" file="meshes/curtains.obj" scale="0.011 0.9 0.615" inertia="shell" />
  <mesh name="picture_19" file="meshes/picture.obj" scale="0.002 0.29 0.515" inertia="shell" />
  <mesh name="frame_20" file="meshes/frame.obj" scale="0.006 0.3 0.525" inertia="shell" />
  <mesh name="curtains_21" file="meshes/curtains.obj" scale="0.011 0.4 0.615" inertia="shell" />
  <material name="finish_15" rgba="0.95 0.95 0.94 1" specular="0.5" shininess="0.5" />
  <material name="finish_16" rgba="0.7 0.82 0.88 1" specular="0.5" shininess="0.5" />
  <material name="finish_17" rgba="0.93 0.97 1 1" specular="0" shininess="0.5" />
  <mesh name="fridge_lining_22" file="meshes/fridge_lining.obj" scale="0.299 0.37 0.525" inertia="shell" />
  <material name="finish_18" rgba="0.988 0.988 0.978 1" specular="0.5" shininess="0.5" />
  <material name="finish_19" rgba="0.2 0.21 0.23 1" specular="0.2" shininess="0.5" />
  <material name="finish_20" rgba="0.74 0.76 0.8 1" specular="0.9" shininess="0.5" />
  <mesh name="bar_posts_23" file="meshes/bar_posts.obj" scale="1 1 1" inertia="shell" />
  <texture name="door_racks" type="2d" file="textures/door_racks.png" />
  <material name="finish_21" rgba="1 1 1 1" specular="0" shininess="0.5" texture="door_racks" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_24" file="meshes/picture.obj" scale="0.002 0.36 0.515" inertia="shell" />
  <texture name="note" type="2d" file="textures/note.png" />
  <material name="finish_22" rgba="1 1 1 1" specular="0" shininess="0.5" texture="note" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_25" file="meshes/picture.obj" scale="0.002 0.075 0.095" inertia="shell" />
  <material name="finish_23" rgba="0.7 0.72 0.75 1" specular="0.4" shininess="0.5" texture="marble" texuniform="true" texrepeat="1.8181818 1.8181818" />
  <material name="finish_24" rgba="0.57 0.684 0.741 1" specular="0.2" shininess="0.5" />
  <texture name="cupboard" type="2d" file="textures/cupboard.png" />
  <material name="finish_25" rgba="0.6 0.72 0.78 1" specular="0" shininess="0.5" texture="cupboard" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_26" file="meshes/picture.obj" scale="0.0075 0.4133333 0.385" inertia="shell" />
  <texture name="oven" type="2d" file="textures/oven.png" />
  <material name="finish_26" rgba="1 1 1 1" specular="0.5" shininess="0.5" texture="oven" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_27" file="meshes/picture.obj" scale="0.005 0.3 0.43" inertia="shell" />
  <texture name="hob" type="2d" file="textures/hob.png" />
  <material name="finish_27" rgba="1 1 1 1" specular="0.6" shininess="0.5" texture="hob" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_28" file="meshes/mat.obj" scale="0.31 0.3 0.005" inertia="shell" />
  <mesh name="picture_29" file="meshes/picture.obj" scale="0.0075 0.59 0.385" inertia="shell" />
  <texture name="basin" type="2d" file="textures/basin.png" />
  <material name="finish_28" rgba="1 1 1 1" specular="0.6" shininess="0.5" texture="basin" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_30" file="meshes/mat.obj" scale="0.2046 0.2975 0.002" inertia="shell" />
  <mesh name="tap_31" file="meshes/tap.obj" scale="0.1 0.1 0.13" inertia="shell" />
  <mesh name="kettle_body_32" file="meshes/kettle_body.obj" scale="0.1 0.105 0.22" inertia="shell" />
  <material name="finish_29" rgba="0.07 0.07 0.08 1" specular="0.4" shininess="0.5" />
  <mesh name="kettle_handle_33" file="meshes/kettle_handle.obj" scale="0.1 0.105 0.22" inertia="shell" />
  <material name="finish_30" rgba="0.6 0.12 0.12 1" specular="0.6" shininess="0.5" />
  <mesh name="casing_34" file="meshes/casing.obj" scale="0.15 0.13 0.0171" inertia="shell" />
  <texture name="steel" type="2d" file="textures/steel.png" />
  <material name="finish_31" rgba="0.8 0.82 0.85 1" specular="0.6" shininess="0.5" texture="steel" texuniform="true" texrepeat="2.8571429 2.8571429" />
  <mesh name="casing_35" file="meshes/casing.obj" scale="0.051 0.1222 0.1425" inertia="shell" />
  <mesh name="casing_36" file="meshes/casing.obj" scale="0.15 0.13 0.0532" inertia="shell" />
  <texture name="coffee" type="2d" file="textures/coffee.png" />
  <material name="finish_32" rgba="1 1 1 1" specular="0.9" shininess="0.5" texture="coffee" texuniform="false" texrepeat="1 1" />
  <mesh name="carafe_37" file="meshes/carafe.obj" scale="0.15 0.13 0.38" inertia="shell" />
  <mesh name="carafe_trim_38" file="meshes/carafe_trim.obj" scale="0.15 0.13 0.38" inertia="shell" />
  <material name="finish_33" rgba="0.1 0.8 0.25 1" specular="0.5" shininess="0.5" />
  <mesh name="plant_pot_39" file="meshes/plant_pot.obj" scale="0.225 0.225 0.9" inertia="shell" />
  <material name="finish_34" rgba="0.24 0.6 0.192 1" specular="0.2" shininess="0.5" />
  <mesh name="foliage_40" file="meshes/foliage.obj" scale="0.225 0.225 0.9" inertia="shell" />
  <mesh name="frame_41" file="meshes/frame.obj" scale="0.015 0.45 0.25" inertia="shell" />
  <texture name="shapes" type="2d" file="textures/shapes.png" />
  <material name="finish_35" rgba="1 1 1 1" specular="0" shininess="0.5" texture="shapes" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_42" file="meshes/picture.obj" scale="0.0105 0.423 0.235" inertia="shell" />
  <mesh name="frame_43" file="meshes/frame.obj" scale="0.015 0.25 0.3" inertia="shell" />
  <mesh name="picture_44" file="meshes/picture.obj" scale="0.0105 0.235 0.282" inertia="shell" />
  <texture name="wood" type="2d" file="textures/wood.png" />
  <material name="finish_36" rgba="0.9 0.74 0.55 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_37" rgba="0.81 0.666 0.495 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="media_front" type="2d" file="textures/media_front.png" />
  <material name="finish_38" rgba="0.92 0.91 0.87 1" specular="0" shininess="0.5" texture="media_front" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_45" file="meshes/picture.obj" scale="0.005 0.87 0.187" inertia="shell" />
  <mesh name="tapered_legs_46" file="meshes/tapered_legs.obj" scale="0.19125 0.765 0.0605" inertia="shell" />
  <texture name="dark_screen" type="2d" file="textures/dark_screen.png" />
  <material name="finish_39" rgba="1 1 1 1" specular="0.7" shininess="0.5" texture="dark_screen" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_47" file="meshes/picture.obj" scale="0.001 0.485 0.2729" inertia="shell" />
  <mesh name="casing_48" file="meshes/casing.obj" scale="0.1 0.2 0.007" inertia="shell" />
  <material name="finish_40" rgba="0.63 0.518 0.385 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="square_legs_49" file="meshes/square_legs.obj" scale="0.405 0.874 0.055" inertia="shell" />
  <material name="finish_41" rgba="0.238 0.475 0.528 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="casing_50" file="meshes/casing.obj" scale="0.435 0.93 0.108" inertia="shell" />
  <mesh name="casing_51" file="meshes/casing.obj" scale="0.0675 0.94 0.346" inertia="shell" />
  <mesh name="cushion_52" file="meshes/cushion.obj" scale="0.45 0.085 0.264" inertia="shell" />
  <material name="finish_42" rgba="0.27 0.54 0.6 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="cushion_53" file="meshes/cushion.obj" scale="0.355 0.39 0.081" inertia="shell" />
  <material name="finish_43" rgba="0.286 0.572 0.636 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="bolster_54" file="meshes/bolster.obj" scale="0.115 0.39 0.215" inertia="shell" />
  <mesh name="square_legs_55" file="meshes/square_legs.obj" scale="0.253 0.552 0.2075" inertia="shell" />
  <texture name="kilim" type="2d" file="textures/kilim.png" />
  <material name="finish_44" rgba="0.624 0.456 0.648 1" specular="0" shininess="0.5" texture="kilim" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_56" file="meshes/mat.obj" scale="0.85 0.95 0.003" inertia="shell" />
  <material name="finish_45" rgba="0.765 0.629 0.468 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="turned_legs_57" file="meshes/turned_legs.obj" scale="0.368 0.69 0.3575" inertia="shell" />
  <mesh name="chair_frame_58" file="meshes/chair_frame.obj" scale="0.23 0.22 0.88" inertia="shell" />
  <mesh name="casing_59" file="meshes/casing.obj" scale="0.2001 0.2024 0.022" inertia="shell" />
  <material name="finish_46" rgba="0.92 0.91 0.87 1" specular="0.2" shininess="0.5" />
  <mesh name="square_legs_60" file="meshes/square_legs.obj" scale="0.231 0.35 0.2385" inertia="shell" />
  <material name="finish_47" rgba="0.8 0.7 0.56 1" specular="0" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_48" rgba="0.736 0.644 0.515 1" specular="0" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="drawer_front" type="2d" file="textures/drawer_front.png" />
  <material name="finish_49" rgba="0.92 0.91 0.87 1" specular="0.2" shininess="0.5" texture="drawer_front" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_61" file="meshes/picture.obj" scale="0.001 0.349 0.072" inertia="shell" />
  <material name="finish_50" rgba="0.82 0.64 0.26 1" specular="0.8" shininess="0.5" />
  <mesh name="lamp_foot_62" file="meshes/lamp_foot.obj" scale="0.11 0.11 0.4" inertia="shell" />
  <material name="finish_51" rgba="1 0.94 0.76 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="lamp_shade_63" file="meshes/lamp_shade.obj" scale="0.11 0.11 0.09" inertia="shell" />
  <mesh name="square_legs_64" file="meshes/square_legs.obj" scale="0.369 0.3956 0.055" inertia="shell" />
  <mesh name="casing_65" file="meshes/casing.obj" scale="0.395 0.41 0.108" inertia="shell" />
  <mesh name="casing_66" file="meshes/casing.obj" scale="0.0615 0.42 0.346" inertia="shell" />
  <mesh name="cushion_67" file="meshes/cushion.obj" scale="0.41 0.0731 0.264" inertia="shell" />
  <mesh name="cushion_68" file="meshes/cushion.obj" scale="0.327 0.2838 0.081" inertia="shell" />
  <mesh name="bolster_69" file="meshes/bolster.obj" scale="0.103 0.2838 0.215" inertia="shell" />
  <mesh name="lamp_pole_70" file="meshes/lamp_pole.obj" scale="0.2 0.2 1.6" inertia="shell" />
  <mesh name="lamp_shade_71" file="meshes/lamp_shade.obj" scale="0.2 0.2 0.16" inertia="shell" />
  <mesh name="frame_72" file="meshes/frame.obj" scale="0.015 0.3 0.3" inertia="shell" />
  <texture name="dusk" type="2d" file="textures/dusk.png" />
  <material name="finish_52" rgba="1 1 1 1" specular="0" shininess="0.5" texture="dusk" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_73" file="meshes/picture.obj" scale="0.0105 0.282 0.282" inertia="shell" />
  <mesh name="frame_74" file="meshes/frame.obj" scale="0.015 0.3 0.25" inertia="shell" />
  <texture name="sailing" type="2d" file="textures/sailing.png" />
  <material name="finish_53" rgba="1 1 1 1" specular="0" shininess="0.5" texture="sailing" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_75" file="meshes/picture.obj" scale="0.0105 0.282 0.235" inertia="shell" />
  <material name="finish_54" rgba="0.48 0.31 0.21 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="casing_76" file="meshes/casing.obj" scale="0.03 0.8 0.5" inertia="shell" />
  <mesh name="casing_77" file="meshes/casing.obj" scale="0.985 0.785 0.10175" inertia="shell" />
  <material name="finish_55" rgba="0.384 0.248 0.168 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="square_legs_78" file="meshes/square_legs.obj" scale="0.96 0.76 0.055" inertia="shell" />
  <material name="finish_56" rgba="0.96 0.94 0.9 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="casing_79" file="meshes/casing.obj" scale="0.955 0.77 0.13" inertia="shell" />
  <texture name="quilt" type="2d" file="textures/quilt.png" />
  <material name="finish_57" rgba="0.414 0.621 0.517 1" specular="0" shininess="0.5" texture="quilt" texuniform="true" texrepeat="4 4" />
  <mesh name="casing_80" file="meshes/casing.obj" scale="0.625 0.8 0.15025" inertia="shell" />
  <material name="finish_58" rgba="0.989 0.968 0.927 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="casing_81" file="meshes/casing.obj" scale="0.13 0.803 0.12375" inertia="shell" />
  <mesh name="puff_82" file="meshes/puff.obj" scale="0.235 0.328 0.075" inertia="shell" />
  <material name="finish_59" rgba="0.432 0.279 0.189 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="lower_drawers" type="2d" file="textures/lower_drawers.png" />
  <material name="finish_60" rgba="0.432 0.279 0.189 1" specular="0.2" shininess="0.5" texture="lower_drawers" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_83" file="meshes/picture.obj" scale="0.009 0.588 0.2735" inertia="shell" />
  <material name="finish_61" rgba="0.336 0.217 0.147 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="square_legs_84" file="meshes/square_legs.obj" scale="0.22 0.58 0.05" inertia="shell" />
  <material name="finish_62" rgba="0.432 0.279 0.189 1" specular="0.2" shininess="0.5" texture="drawer_front" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_85" file="meshes/picture.obj" scale="0.001 0.514 0.092" inertia="shell" />
  <material name="finish_63" rgba="0.422 0.273 0.185 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="shelf_frame_86" file="meshes/shelf_frame.obj" scale="0.158 0.448 0.845" inertia="shell" />
  <texture name="spines" type="2d" file="textures/spines.png" />
  <material name="finish_64" rgba="1 1 1 1" specular="0" shininess="0.5" texture="spines" texuniform="false" texrepeat="1 1" />
  <mesh name="row_of_books_87" file="meshes/row_of_books.obj" scale="0.112 0.36 0.1394" inertia="shell" />
  <mesh name="row_of_books_88" file="meshes/row_of_books.obj" scale="0.112 0.225 0.1394" inertia="shell" />
  <mesh name="row_of_books_89" file="meshes/row_of_books.obj" scale="0.112 0.279 0.1394" inertia="shell" />
  <mesh name="row_of_books_90" file="meshes/row_of_books.obj" scale="0.112 0.36 0.1394" inertia="shell" />
  <material name="finish_65" rgba="0.2 0.5 0.16 1" specular="0.2" shininess="0.5" />
  <mesh name="frame_91" file="meshes/frame.obj" scale="0.015 0.5 0.25" inertia="shell" />
  <texture name="hills" type="2d" file="textures/hills.png" />
  <material name="finish_66" rgba="1 1 1 1" specular="0" shininess="0.5" texture="hills" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_92" file="meshes/picture.obj" scale="0.0105 0.47 0.235" inertia="shell" />
  <material name="finish_67" rgba="0.58 0.33 0.21 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_68" rgba="0.6 0.72 0.78 1" specular="0.2" shininess="0.5" />
  <texture name="three_drawers" type="2d" file="textures/three_drawers.png" />
  <material name="finish_69" rgba="0.6 0.72 0.78 1" specular="0" shininess="0.5" texture="three_drawers" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_93" file="meshes/picture.obj" scale="0.006 0.23 0.34" inertia="shell" />
  <material name="finish_70" rgba="0.48 0.576 0.624 1" specular="0.2" shininess="0.5" />
  <material name="finish_71" rgba="0.522 0.297 0.189 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_72" rgba="0.36 0.54 0.45 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <material name="finish_73" rgba="0.51 0.29 0.185 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="row_of_books_94" file="meshes/row_of_books.obj" scale="0.112 0.225 0.1394" inertia="shell" />
  <mesh name="row_of_books_95" file="meshes/row_of_books.obj" scale="0.112 0.36 0.1394" inertia="shell" />
  <mesh name="row_of_books_96" file="meshes/row_of_books.obj" scale="0.112 0.225 0.1394" inertia="shell" />
  <mesh name="bin_body_97" file="meshes/bin_body.obj" scale="0.15 0.15 0.5" inertia="shell" />
  <mesh name="bin_trim_98" file="meshes/bin_trim.obj" scale="0.15 0.15 0.5" inertia="shell" />
  <mesh name="frame_99" file="meshes/frame.obj" scale="0.015 0.4 0.3" inertia="shell" />
  <mesh name="picture_100" file="meshes/picture.obj" scale="0.0105 0.376 0.282" inertia="shell" />
  <material name="finish_74" rgba="0.96 0.97 0.98 1" specular="0.6" shininess="0.5" />
  <mesh name="toilet_pan_101" file="meshes/toilet_pan.obj" scale="0.35 0.21 0.8" inertia="shell" />
  <material name="finish_75" rgba="0.912 0.921 0.931 1" specular="0.6" shininess="0.5" />
  <mesh name="casing_102" file="meshes/casing.obj" scale="0.098 0.21 0.216" inertia="shell" />
  <mesh name="casing_103" file="meshes/casing.obj" scale="0.161 0.105 0.192" inertia="shell" />
  <material name="finish_76" rgba="0.6 0.8 0.9 1" specular="0.9" shininess="0.5" />
  <mesh name="tub_104" file="meshes/tub.obj" scale="0.2112 0.297 0.065" inertia="shell" />
  <mesh name="tap_105" file="meshes/tap.obj" scale="0.0935 0.07 0.145" inertia="shell" />
  <material name="finish_77" rgba="0.7 0.71 0.73 1" specular="0.4" shininess="0.5" texture="marble" texuniform="true" texrepeat="1.8181818 1.8181818" />
  <material name="finish_78" rgba="0.323 0.342 0.37 1" specular="0.2" shininess="0.5" />
  <material name="finish_79" rgba="0.34 0.36 0.39 1" specular="0" shininess="0.5" texture="cupboard" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_106" file="meshes/picture.obj" scale="0.0075 0.32 0.31" inertia="shell" />
  <mesh name="frame_107" file="meshes/frame.obj" scale="0.015 0.25 0.35" inertia="shell" />
  <texture name="glint" type="2d" file="textures/glint.png" />
  <material name="finish_80" rgba="1 1 1 1" specular="0.9" shininess="0.5" texture="glint" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_108" file="meshes/picture.obj" scale="0.0105 0.235 0.329" inertia="shell" />
  <mesh name="casing_109" file="meshes/casing.obj" scale="0.308 0.31 0.44" inertia="shell" />
  <texture name="washer" type="2d" file="textures/washer.png" />
  <material name="finish_81" rgba="1 1 1 1" specular="0.4" shininess="0.5" texture="washer" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_110" file="meshes/picture.obj" scale="0.0155 0.2945 0.418" inertia="shell" />
  <mesh name="porthole_111" file="meshes/porthole.obj" scale="0.025 0.2356 0.2376" inertia="shell" />
  <material name="finish_82" rgba="0.95 0.12 0.1 1" specular="0.5" shininess="0.5" />
  <mesh name="steel_key_112" file="meshes/steel_key.obj" scale="1 1 1" inertia="shell" />
  <mesh name="brass_key_113" file="meshes/brass_key.obj" scale="1 1 1" inertia="shell" />
  <texture name="stitching" type="2d" file="textures/stitching.png" />
  <material name="finish_83" rgba="0.7 0.44 0.2 1" specular="0.3" shininess="0.5" texture="stitching" texuniform="false" texrepeat="1 1" />
  <mesh name="leather_114" file="meshes/leather.obj" scale="0.05 0.033 0.01" inertia="shell" />
  <material name="finish_84" rgba="0.55 0.72 0.5 1" specular="0" shininess="0.5" />
  <mesh name="spatula_blade_115" file="meshes/spatula_blade.obj" scale="1 1 1" inertia="shell" />
  <texture name="blue_phone" type="2d" file="textures/blue_phone.png" />
  <material name="finish_85" rgba="1 1 1 1" specular="0.6" shininess="0.5" texture="blue_phone" texuniform="false" texrepeat="1 1" />
  <mesh name="phone_body_116" file="meshes/phone_body.obj" scale="0.066 0.033 0.008" inertia="shell" />
  <texture name="grey_remote" type="2d" file="textures/grey_remote.png" />
  <material name="finish_86" rgba="1 1 1 1" specular="0.2" shininess="0.5" texture="grey_remote" texuniform="false" texrepeat="1 1" />
  <mesh name="remote_body_117" file="meshes/remote_body.obj" scale="0.0775 0.022 0.011" inertia="shell" />
  <material name="finish_87" rgba="0.1 0.58 0.58 1" specular="0.7" shininess="0.5" />
  <mesh name="clock_case_118" file="meshes/clock_case.obj" scale="1 1 1" inertia="shell" />
  <mesh name="clock_bells_119" file="meshes/clock_bells.obj" scale="1 1 1" inertia="shell" />
  <texture name="dial" type="2d" file="textures/dial.png" />
  <material name="finish_88" rgba="1 1 1 1" specular="0" shininess="0.5" texture="dial" texuniform="false" texrepeat="1 1" />
  <mesh name="clock_dials_120" file="meshes/clock_dials.obj" scale="1 1 1" inertia="shell" />
  <material name="finish_89" rgba="0.85 0.12 0.1 1" specular="0.7" shininess="0.5" />
  <texture name="green_book" type="2d" file="textures/green_book.png" />
  <material name="finish_90" rgba="1 1 1 1" specular="0" shininess="0.5" texture="green_book" texuniform="false" texrepeat="1 1" />
  <mesh name="book_cover_121" file="meshes/book_cover.obj" scale="1 1 1" inertia="shell" />
 </asset>
 <worldbody>
  <body name="robot_base">
   <inertial pos="0 0 0.25" mass="60" diaginertia="3 3 2" />
   <joint name="base_x" type="slide" axis="1 0 0" />
   <joint name="base_y" type="slide" axis="0 1 0" />
   <joint name="base_theta" axis="0 0 1" />
   <geom group="3" contype="0" conaffinity="1" type="cylinder" size="0.22 0.33" pos="0 0 0.37" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="cylinder" size="0.22 0.1" pos="0 0 0.115" />
   <geom material="robot_grey" group="1" contype="0" conaffinity="0" type="cylinder" size="0.15 0.23" pos="0 0 0.445" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="cylinder" size="0.19 0.0125" pos="0 0 0.6875" />
   <camera name="exo_camera_1" pos="0 0.335 1.42" xyaxes="-0.1736482 -0.9848078 0 0.6395416 -0.1127684 1" fovy="73" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.13 0.12 0.7 -0.12 0.22 1.2" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.12 0.22 1.2 -0.045 0.335 1.42" />
   <geom material="robot_grey" group="1" contype="0" conaffinity="0" type="box" size="0.018 0.03 0.018" pos="-0.045 0.335 1.42" />
   <camera name="exo_camera_2" pos="0 -0.335 1.42" xyaxes="0.1736482 -0.9848078 0 0.6395416 0.1127684 1" fovy="73" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.13 -0.12 0.7 -0.12 -0.22 1.2" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.12 -0.22 1.2 -0.045 -0.335 1.42" />
   <geom material="robot_grey" group="1" contype="0" conaffinity="0" type="box" size="0.018 0.03 0.018" pos="-0.045 -0.335 1.42" />
   <body name="link0" pos="0 0 0.7" gravcomp="1">
    <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link0" />
    <body name="link1" pos="0 0 0.333" euler="0 0 0" gravcomp="1">
     <inertial pos="0 -0.03 -0.06" mass="4.97" diaginertia="0.02982 0.02982 0.02982" />
     <joint name="joint1" range="-2.8973 2.8973" armature="0.3" />
     <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link1" />
     <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 -0.19 0 -0.06 0" />
     <body name="link2" pos="0 0 0" euler="-1.5707963 0 0" gravcomp="1">
      <inertial pos="0 -0.03 0.03" mass="0.65" diaginertia="0.0039 0.0039 0.0039" />
      <joint name="joint2" range="-1.7628 1.7628" armature="0.3" />
      <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link2" />
      <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 0.06 0 -0.17 0" />
      <body name="link3" pos="0 -0.316 0" euler="1.5707963 0 0" gravcomp="1">
       <inertial pos="0.03 0.04 -0.06" mass="3.23" diaginertia="0.01938 0.01938 0.01938" />
       <joint name="joint3" range="-2.8973 2.8973" armature="0.3" />
       <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link3" />
       <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 -0.1 0.0825 0.05 0" />
       <body name="link4" pos="0.0825 0 0" euler="1.5707963 0 0" gravcomp="1">
        <inertial pos="-0.05 0.1 0.03" mass="3.59" diaginertia="0.02154 0.02154 0.02154" />
        <joint name="joint4" range="-3.0718 -0.0698" armature="0.3" />
        <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link4" />
        <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 0.05 -0.0825 0.11 0" />
        <body name="link5" pos="-0.0825 0.384 0" euler="-1.5707963 0 0" gravcomp="1">
         <inertial pos="0 0.04 -0.04" mass="1.23" diaginertia="0.00738 0.00738 0.00738" />
         <joint name="joint5" range="-2.8973 2.8973" armature="0.2" />
         <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link5" />
         <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.055" fromto="0 0 -0.24 0 0.03 -0.16" />
         <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.045" fromto="0 0.06 -0.14 0 0.08 0" />
         <body name="link6" pos="0 0 0" euler="1.5707963 0 0" gravcomp="1">
          <inertial pos="0.06 0 0" mass="1.67" diaginertia="0.01002 0.01002 0.01002" />
          <joint name="joint6" range="-0.0175 3.7525" armature="0.2" />
          <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link6" />
          <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.048" fromto="0 0 0 0.088 0.025 0" />
          <body name="link7" pos="0.088 0 0" euler="1.5707963 0 0" gravcomp="1">
           <inertial pos="0.01 0 0.06" mass="0.74" diaginertia="0.00444 0.00444 0.00444" />
           <joint name="joint7" range="-2.8973 2.8973" armature="0.2" />
           <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link7" />
           <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.044" fromto="0 0 0.02 0 0 0.08" />
           <body name="hand" pos="0 0 0.107" euler="0 0 -0.7853982" gravcomp="1">
            <inertial pos="0 0 0.03" mass="0.73" diaginertia="0.0025 0.001 0.0017" />
            <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_hand" />
            <geom group="3" contype="0" conaffinity="1" type="box" size="0.028 0.102 0.032" pos="0 0 0.0334" />
            <site name="gripper" pos="0 0 0.1034" group="5" />
            <camera name="wrist_camera" pos="0.075 0 0.02" xyaxes="0 1 0 0.9781476 0 0.2079117" fovy="82" />
            <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="box" size="0.028 0.02 0.009" pos="0.055 0 0" />
            <body name="left_finger" pos="0 0 0.0584" euler="0 0 0" gravcomp="1">
             <inertial pos="0 0.01 0.025" mass="0.015" diaginertia="3e-06 3e-06 1e-06" />
             <joint name="left_finger" type="slide" axis="0 1 0" range="0 0.04" damping="30" armature="0.5" />
             <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_finger" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.01 0.0105 0.014" pos="0 0.0135 0.022" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.009 0.006 0.009" pos="0 0.006 0.045" condim="4" priority="1" friction="1.2 0.02 0.0001" solref="0.016 1" solimp="0.95 0.99 0.001" />
            </body>
            <body name="right_finger" pos="0 0 0.0584" euler="0 0 3.1415927" gravcomp="1">
             <inertial pos="0 0.01 0.025" mass="0.015" diaginertia="3e-06 3e-06 1e-06" />
             <joint name="right_finger" type="slide" axis="0 1 0" range="0 0.04" damping="30" armature="0.5" />
             <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_finger" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.01 0.0105 0.014" pos="0 0.0135 0.022" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.009 0.006 0.009" pos="0 0.006 0.045" condim="4" priority="1" friction="1.2 0.02 0.0001" solref="0.016 1" solimp="0.95 0.99 0.001" />
            </body>
           </body>
          </body>
         </body>
        </body>
       </body>
      </body>
     </body>
    </body>
   </body>
  </body>
  <geom name="ground" type="plane" size="0 0 1" group="3" conaffinity="0" />
  <body name="shell">
   <geom type="box" pos="6.15 4.85 2.625" size="6.15 4.85 0.025" group="1" material="finish_0" contype="0" conaffinity="0" />
   <geom type="box" pos="2.6 6.55 -0.025" size="2.6 3.15 0.025" group="1" material="finish_1" contype="0" conaffinity="0" />
   <geom type="box" pos="1.85 3.4125 1.3" euler="1.5707963 0 0" size="1.85 1.3 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="1.85 3.43 0.045" euler="1.5707963 0 0" size="1.85 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1 3.4125 1.3" euler="1.5707963 0 0" size="0.1 1.3 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1 3.43 0.045" euler="1.5707963 0 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.35 3.4125 2.6" euler="1.5707963 0 0" size="0.65 0.52 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1875 5.5625 1.3" euler="1.5707963 1.5707963 0" size="2.1625 1.3 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="5.17 5.5625 0.045" euler="1.5707963 1.5707963 0" size="2.1625 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1875 9.5875 1.3" euler="1.5707963 1.5707963 0" size="0.1125 1.3 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="5.17 9.5875 0.045" euler="1.5707963 1.5707963 0" size="0.1125 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="2.6 9.6875 1.3" euler="1.5707963 3.1415927 0" size="2.6 1.3 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="2.6 9.67 0.045" euler="1.5707963 3.1415927 0" size="2.6 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="0.0125 6.55 1.3" euler="1.5707963 -1.5707963 0" size="3.15 1.3 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="0.03 6.55 0.045" euler="1.5707963 -1.5707963 0" size="3.15 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="3.1 1.7 -0.025" size="2.1 1.7 0.025" group="1" material="finish_4" contype="0" conaffinity="0" />
   <geom type="box" pos="3.1 0.0125 1.3" euler="1.5707963 0 0" size="2.1 1.3 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="3.1 0.03 0.045" euler="1.5707963 0 0" size="2.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1875 0.1 1.3" euler="1.5707963 1.5707963 0" size="0.1 1.3 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="5.17 0.1 0.045" euler="1.5707963 1.5707963 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1875 2.45 1.3" euler="1.5707963 1.5707963 0" size="0.95 1.3 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="5.17 2.45 0.045" euler="1.5707963 1.5707963 0" size="0.95 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1875 0.85 2.6" euler="1.5707963 1.5707963 0" size="0.65 0.52 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1 3.3875 1.3" euler="1.5707963 3.1415927 0" size="0.1 1.3 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="5.1 3.37 0.045" euler="1.5707963 3.1415927 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="2.35 3.3875 1.3" euler="1.5707963 3.1415927 0" size="1.35 1.3 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="2.35 3.37 0.045" euler="1.5707963 3.1415927 0" size="1.35 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.35 3.3875 2.6" euler="1.5707963 3.1415927 0" size="0.65 0.52 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="1.0125 1.7 1.3" euler="1.5707963 -1.5707963 0" size="1.7 1.3 0.0125" group="1" material="finish_5" contype="0" conaffinity="0" />
   <geom type="box" pos="1.03 1.7 0.045" euler="1.5707963 -1.5707963 0" size="1.7 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="10.85 3.1 -0.025" size="1.45 1.8 0.025" group="1" material="finish_6" contype="0" conaffinity="0" />
   <geom type="box" pos="10.85 1.3125 1.3" euler="1.5707963 0 0" size="1.45 1.3 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="10.85 1.33 0.045" euler="1.5707963 0 0" size="1.45 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="12.2875 3.1 1.3" euler="1.5707963 1.5707963 0" size="1.8 1.3 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="12.27 3.1 0.045" euler="1.5707963 1.5707963 0" size="1.8 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="10.85 4.8875 1.3" euler="1.5707963 3.1415927 0" size="1.45 1.3 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="10.85 4.87 0.045" euler="1.5707963 3.1415927 0" size="1.45 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.4125 3.8 1.3" euler="1.5707963 -1.5707963 0" size="1.1 1.3 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="9.43 3.8 0.045" euler="1.5707963 -1.5707963 0" size="1.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.4125 1.4 1.3" euler="1.5707963 -1.5707963 0" size="0.1 1.3 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="9.43 1.4 0.045" euler="1.5707963 -1.5707963 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.4125 2.1 2.6" euler="1.5707963 -1.5707963 0" size="0.6 0.52 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="7.3 7.3 -0.025" size="2.1 2.4 0.025" group="1" material="finish_8" contype="0" conaffinity="0" />
   <geom type="box" pos="5.93 4.9125 1.3" euler="1.5707963 0 0" size="0.73 1.3 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="5.93 4.93 0.045" euler="1.5707963 0 0" size="0.73 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="8.68 4.9125 1.3" euler="1.5707963 0 0" size="0.72 1.3 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="8.68 4.93 0.045" euler="1.5707963 0 0" size="0.72 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="7.31 4.9125 2.6" euler="1.5707963 0 0" size="0.65 0.52 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="9.3875 7.3 1.3" euler="1.5707963 1.5707963 0" size="2.4 1.3 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="9.37 7.3 0.045" euler="1.5707963 1.5707963 0" size="2.4 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="7.3 9.6875 1.3" euler="1.5707963 3.1415927 0" size="2.1 1.3 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="7.3 9.67 0.045" euler="1.5707963 3.1415927 0" size="2.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2125 9.5875 1.3" euler="1.5707963 -1.5707963 0" size="0.1125 1.3 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="5.23 9.5875 0.045" euler="1.5707963 -1.5707963 0" size="0.1125 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2125 6.3125 1.3" euler="1.5707963 -1.5707963 0" size="1.4125 1.3 0.0125" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="box" pos="5.23 6.3125 0.045" euler="1.5707963 -1.5707963 0" size="1.4125 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="7.3 2.45 -0.025" size="2.1 2.45 0.025" group="1" material="finish_4" contype="0" conaffinity="0" />
   <geom type="box" pos="7.3 0.0125 1.3" euler="1.5707963 0 0" size="2.1 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="7.3 0.03 0.045" euler="1.5707963 0 0" size="2.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.3875 0.75 1.3" euler="1.5707963 1.5707963 0" size="0.75 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="9.37 0.75 0.045" euler="1.5707963 1.5707963 0" size="0.75 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.3875 3.8 1.3" euler="1.5707963 1.5707963 0" size="1.1 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="9.37 3.8 0.045" euler="1.5707963 1.5707963 0" size="1.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.3875 2.1 2.6" euler="1.5707963 1.5707963 0" size="0.6 0.52 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="8.68 4.8875 1.3" euler="1.5707963 3.1415927 0" size="0.72 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="8.68 4.87 0.045" euler="1.5707963 3.1415927 0" size="0.72 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.93 4.8875 1.3" euler="1.5707963 3.1415927 0" size="0.73 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="5.93 4.87 0.045" euler="1.5707963 3.1415927 0" size="0.73 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="7.31 4.8875 2.6" euler="1.5707963 3.1415927 0" size="0.65 0.52 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2125 3.2 1.3" euler="1.5707963 -1.5707963 0" size="1.7 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="5.23 3.2 0.045" euler="1.5707963 -1.5707963 0" size="1.7 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2125 0.1 1.3" euler="1.5707963 -1.5707963 0" size="0.1 1.3 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="5.23 0.1 0.045" euler="1.5707963 -1.5707963 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2125 0.85 2.6" euler="1.5707963 -1.5707963 0" size="0.65 0.52 0.0125" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="box" pos="7.987 4.9 1.037" euler="1.5707963 3.1415927 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="6.633 4.9 1.037" euler="1.5707963 3.1415927 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="7.31 4.9 2.109" euler="1.5707963 3.1415927 0" size="0.71 0.035 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.027 3.4 1.037" euler="1.5707963 3.1415927 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="3.673 3.4 1.037" euler="1.5707963 3.1415927 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.35 3.4 2.109" euler="1.5707963 3.1415927 0" size="0.71 0.035 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.4 2.727 1.037" euler="1.5707963 -1.5707963 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.4 1.473 1.037" euler="1.5707963 -1.5707963 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.4 2.1 2.109" euler="1.5707963 -1.5707963 0" size="0.66 0.035 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2 0.173 1.037" euler="1.5707963 1.5707963 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2 1.527 1.037" euler="1.5707963 1.5707963 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="5.2 0.85 2.109" euler="1.5707963 1.5707963 0" size="0.71 0.035 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0315 8.95 1.04" mesh="picture_0" group="1" material="finish_11" contype="0" conaffinity="0" />
   <geom type="box" pos="0.035 9.477 1.037" euler="1.5707963 -1.5707963 0" size="0.033 1.037 0.01" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="0.035 8.423 1.037" euler="1.5707963 -1.5707963 0" size="0.033 1.037 0.01" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="0.035 8.95 2.109" euler="1.5707963 -1.5707963 0" size="0.56 0.035 0.01" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="6.395 9.673 1.575" euler="0 0 -1.5707963" mesh="picture_1" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="6.395 9.669 1.575" euler="0 0 -1.5707963" mesh="frame_2" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="6.395 9.652 1.565" euler="0 0 -1.5707963" mesh="curtains_3" group="1" material="finish_13" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.027 6.318 1.575" mesh="picture_4" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.031 6.318 1.575" mesh="frame_5" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.048 6.318 1.565" mesh="curtains_6" group="1" material="finish_13" contype="0" conaffinity="0" />
   <geom type="mesh" pos="3.916 9.673 1.575" euler="0 0 -1.5707963" mesh="picture_7" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="3.916 9.669 1.575" euler="0 0 -1.5707963" mesh="frame_8" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="3.916 9.652 1.565" euler="0 0 -1.5707963" mesh="curtains_9" group="1" material="finish_13" contype="0" conaffinity="0" />
   <geom type="mesh" pos="8.569 0.027 1.575" euler="0 0 1.5707963" mesh="picture_10" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="8.569 0.031 1.575" euler="0 0 1.5707963" mesh="frame_11" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="8.569 0.048 1.565" euler="0 0 1.5707963" mesh="curtains_12" group="1" material="finish_14" contype="0" conaffinity="0" />
   <geom type="mesh" pos="1.027 1.834 1.575" mesh="picture_13" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="1.031 1.834 1.575" mesh="frame_14" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="1.048 1.834 1.565" mesh="curtains_15" group="1" material="finish_14" contype="0" conaffinity="0" />
   <geom type="mesh" pos="2.708 0.027 1.575" euler="0 0 1.5707963" mesh="picture_16" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="2.708 0.031 1.575" euler="0 0 1.5707963" mesh="frame_17" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="2.708 0.048 1.565" euler="0 0 1.5707963" mesh="curtains_18" group="1" material="finish_14" contype="0" conaffinity="0" />
   <geom type="mesh" pos="11.124 4.873 1.575" euler="0 0 -1.5707963" mesh="picture_19" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="11.124 4.869 1.575" euler="0 0 -1.5707963" mesh="frame_20" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="11.124 4.852 1.565" euler="0 0 -1.5707963" mesh="curtains_21" group="1" material="finish_14" contype="0" conaffinity="0" />
  </body>
  <frame>
   <geom type="box" pos="1.85 3.4125 1.3" euler="1.5707963 0 0" size="1.85 1.3 0.0125" name="shell_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="5.1 3.4125 1.3" euler="1.5707963 0 0" size="0.1 1.3 0.0125" name="shell_solid1" group="3" conaffinity="0" />
   <geom type="box" pos="5.1875 5.5625 1.3" euler="1.5707963 1.5707963 0" size="2.1625 1.3 0.0125" name="shell_solid2" group="3" conaffinity="0" />
   <geom type="box" pos="5.1875 9.5875 1.3" euler="1.5707963 1.5707963 0" size="0.1125 1.3 0.0125" name="shell_solid3" group="3" conaffinity="0" />
   <geom type="box" pos="2.6 9.6875 1.3" euler="1.5707963 3.1415927 0" size="2.6 1.3 0.0125" name="shell_solid4" group="3" conaffinity="0" />
   <geom type="box" pos="0.0125 6.55 1.3" euler="1.5707963 -1.5707963 0" size="3.15 1.3 0.0125" name="shell_solid5" group="3" conaffinity="0" />
   <geom type="box" pos="3.1 0.0125 1.3" euler="1.5707963 0 0" size="2.1 1.3 0.0125" name="shell_solid6" group="3" conaffinity="0" />
   <geom type="box" pos="5.1875 0.1 1.3" euler="1.5707963 1.5707963 0" size="0.1 1.3 0.0125" name="shell_solid7" group="3" conaffinity="0" />
   <geom type="box" pos="5.1875 2.45 1.3" euler="1.5707963 1.5707963 0" size="0.95 1.3 0.0125" name="shell_solid8" group="3" conaffinity="0" />
   <geom type="box" pos="5.1 3.3875 1.3" euler="1.5707963 3.1415927 0" size="0.1 1.3 0.0125" name="shell_solid9" group="3" conaffinity="0" />
   <geom type="box" pos="2.35 3.3875 1.3" euler="1.5707963 3.1415927 0" size="1.35 1.3 0.0125" name="shell_solid10" group="3" conaffinity="0" />
   <geom type="box" pos="1.0125 1.7 1.3" euler="1.5707963 -1.5707963 0" size="1.7 1.3 0.0125" name="shell_solid11" group="3" conaffinity="0" />
   <geom type="box" pos="10.85 1.3125 1.3" euler="1.5707963 0 0" size="1.45 1.3 0.0125" name="shell_solid12" group="3" conaffinity="0" />
   <geom type="box" pos="12.2875 3.1 1.3" euler="1.5707963 1.5707963 0" size="1.8 1.3 0.0125" name="shell_solid13" group="3" conaffinity="0" />
   <geom type="box" pos="10.85 4.8875 1.3" euler="1.5707963 3.1415927 0" size="1.45 1.3 0.0125" name="shell_solid14" group="3" conaffinity="0" />
   <geom type="box" pos="9.4125 3.8 1.3" euler="1.5707963 -1.5707963 0" size="1.1 1.3 0.0125" name="shell_solid15" group="3" conaffinity="0" />
   <geom type="box" pos="9.4125 1.4 1.3" euler="1.5707963 -1.5707963 0" size="0.1 1.3 0.0125" name="shell_solid16" group="3" conaffinity="0" />
   <geom type="box" pos="5.93 4.9125 1.3" euler="1.5707963 0 0" size="0.73 1.3 0.0125" name="shell_solid17" group="3" conaffinity="0" />
   <geom type="box" pos="8.68 4.9125 1.3" euler="1.5707963 0 0" size="0.72 1.3 0.0125" name="shell_solid18" group="3" conaffinity="0" />
   <geom type="box" pos="9.3875 7.3 1.3" euler="1.5707963 1.5707963 0" size="2.4 1.3 0.0125" name="shell_solid19" group="3" conaffinity="0" />
   <geom type="box" pos="7.3 9.6875 1.3" euler="1.5707963 3.1415927 0" size="2.1 1.3 0.0125" name="shell_solid20" group="3" conaffinity="0" />
   <geom type="box" pos="5.2125 9.5875 1.3" euler="1.5707963 -1.5707963 0" size="0.1125 1.3 0.0125" name="shell_solid21" group="3" conaffinity="0" />
   <geom type="box" pos="5.2125 6.3125 1.3" euler="1.5707963 -1.5707963 0" size="1.4125 1.3 0.0125" name="shell_solid22" group="3" conaffinity="0" />
   <geom type="box" pos="7.3 0.0125 1.3" euler="1.5707963 0 0" size="2.1 1.3 0.0125" name="shell_solid23" group="3" conaffinity="0" />
   <geom type="box" pos="9.3875 0.75 1.3" euler="1.5707963 1.5707963 0" size="0.75 1.3 0.0125" name="shell_solid24" group="3" conaffinity="0" />
   <geom type="box" pos="9.3875 3.8 1.3" euler="1.5707963 1.5707963 0" size="1.1 1.3 0.0125" name="shell_solid25" group="3" conaffinity="0" />
   <geom type="box" pos="8.68 4.8875 1.3" euler="1.5707963 3.1415927 0" size="0.72 1.3 0.0125" name="shell_solid26" group="3" conaffinity="0" />
   <geom type="box" pos="5.93 4.8875 1.3" euler="1.5707963 3.1415927 0" size="0.73 1.3 0.0125" name="shell_solid27" group="3" conaffinity="0" />
   <geom type="box" pos="5.2125 3.2 1.3" euler="1.5707963 -1.5707963 0" size="1.7 1.3 0.0125" name="shell_solid28" group="3" conaffinity="0" />
   <geom type="box" pos="5.2125 0.1 1.3" euler="1.5707963 -1.5707963 0" size="0.1 1.3 0.0125" name="shell_solid29" group="3" conaffinity="0" />
  </frame>
  <light pos="2.6 6.55 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <light pos="3.1 1.7 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <light pos="10.85 3.1 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <light pos="7.3 7.3 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <light pos="7.3 2.45 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <body name="refrigerator_1" pos="7.91 9.32 0" euler="0 0 -1.5707963">
   <geom type="box" pos="-0.025 0 0.355" size="0.315 0.4 0.355" group="1" material="finish_15" conaffinity="0" />
   <geom type="box" pos="-0.025 -0.385 1.255" size="0.315 0.015 0.545" group="1" material="finish_15" conaffinity="0" />
   <geom type="box" pos="-0.025 0.385 1.255" size="0.315 0.015 0.545" group="1" material="finish_15" conaffinity="0" />
   <geom type="box" pos="-0.325 0 1.24" size="0.015 0.37 0.53" group="1" material="finish_15" conaffinity="0" />
   <geom type="box" pos="-0.025 0 1.785" size="0.315 0.37 0.015" group="1" material="finish_15" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.715" size="0.3 0.37 0.005" group="1" material="finish_16" conaffinity="0" />
   <geom type="mesh" pos="-0.011 0 1.245" mesh="fridge_lining_22" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="box" pos="0.315 0 0.3773" size="0.025 0.38 0.3087" group="1" material="finish_18" conaffinity="0" />
   <geom type="box" pos="0.295 0 0.349" size="0.005 0.38 0.349" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="box" pos="0.3475 0 0.60368" size="0.0075 0.26 0.0125" group="1" material="finish_20" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.04 0 1.4075" size="0.27 0.37 0.0075" group="1" material="finish_17" conaffinity="0" />
   <body name="refrigerator_1_door">
    <inertial pos="0.351 0 1.25" mass="4" diaginertia="0.5958687 0.4082967 0.1974967" />
    <joint name="refrigerator_1_joint" type="hinge" pos="0.34 0.38 1" axis="0 0 1" range="0 1.6580628" frictionloss="1" stiffness="0" damping="0.3" armature="0.01" />
    <geom type="box" pos="0.315 0 1.25" size="0.025 0.38 0.55" group="1" material="finish_18" />
    <geom type="capsule" pos="0.4 -0.33 1.2" size="0.012 0.2" group="1" material="finish_19" />
    <geom type="mesh" pos="0.4 -0.33 1.2" mesh="bar_posts_23" group="1" material="finish_19" contype="0" conaffinity="0" />
    <geom type="mesh" pos="0.29 0 1.245" mesh="picture_24" group="1" material="finish_21" contype="0" conaffinity="0" />
    <geom type="mesh" pos="0.34 0.18 1.24" mesh="picture_25" group="1" material="finish_22" contype="0" conaffinity="0" />
   </body>
  </body>
  <body name="countertop_1" pos="5.55 6.35 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.88" size="0.31 1.25 0.02" group="1" material="finish_23" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.015 0 0.475" size="0.295 1.24 0.385" group="1" material="finish_24" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.035 0 0.045" size="0.275 1.23 0.045" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 -0.8266667 0.475" mesh="picture_26" group="1" material="finish_25" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 0 0.475" mesh="picture_26" group="1" material="finish_25" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 0.8266667 0.475" mesh="picture_26" group="1" material="finish_25" contype="0" conaffinity="0" />
  </body>
  <frame pos="5.55 6.35 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.45" size="0.31 1.25 0.45" name="countertop_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="stove_1" pos="9.05 5.24 0" euler="0 0 3.1415927">
   <geom type="box" pos="-0.005 0 0.445" size="0.305 0.3 0.445" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.305 0 0.46" mesh="picture_27" group="1" material="finish_26" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.895" mesh="mat_28" group="1" material="finish_27" contype="0" conaffinity="0" />
  </body>
  <frame pos="9.05 5.24 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.45" size="0.31 0.3 0.45" name="stove_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="kitchenunit_1" pos="9.05 6.31 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.88" size="0.31 0.6 0.02" group="1" material="finish_23" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.015 0 0.475" size="0.295 0.59 0.385" group="1" material="finish_24" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.035 0 0.045" size="0.275 0.58 0.045" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 0 0.475" mesh="picture_29" group="1" material="finish_25" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.04 -0.25 0.902" mesh="mat_30" group="1" material="finish_28" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.18 -0.25 1.03" mesh="tap_31" group="1" material="finish_20" contype="0" conaffinity="0" />
  </body>
  <frame pos="9.05 6.31 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.45" size="0.31 0.6 0.45" name="kitchenunit_1_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.18 -0.25 1.03" size="0.1 0.1 0.13" name="kitchenunit_1_solid1" group="3" conaffinity="0" />
  </frame>
  <body name="kettle_1" pos="5.37 5.245 0.9" euler="0 0 0">
   <geom type="mesh" pos="0 0 0" mesh="kettle_body_32" group="1" material="finish_20" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="kettle_handle_33" group="1" material="finish_29" contype="0" conaffinity="0" />
  </body>
  <frame pos="5.37 5.245 0.9" euler="0 0 0">
   <geom type="box" pos="0 0 0.11" size="0.1 0.105 0.11" name="kettle_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="coffeemaker_1" pos="8.92 6.06 0.9" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.19" size="0.15 0.13 0.19" group="3" conaffinity="0" />
   <geom type="cylinder" pos="0.15 0 0.323" euler="0 1.5707963 1.5707963" size="0.026 0.002" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.0171" mesh="casing_34" group="1" material="finish_30" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.099 0 0.1615" mesh="casing_35" group="1" material="finish_31" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3268" mesh="casing_36" group="1" material="finish_30" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="carafe_37" group="1" material="finish_32" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="carafe_trim_38" group="1" material="finish_29" contype="0" conaffinity="0" />
   <body name="coffeemaker_1_button">
    <inertial pos="0.16 0 0.323" mass="0.02" diaginertia="7.3e-06 5.3e-06 5.3e-06" />
    <joint name="coffeemaker_1_joint" type="slide" pos="0.17 0 0.323" axis="-1 0 0" range="0 0.008" frictionloss="0" stiffness="300" damping="6" armature="0.05" />
    <geom type="cylinder" pos="0.16 0 0.323" euler="0 1.5707963 1.5707963" size="0.02 0.01" group="1" material="finish_33" />
   </body>
  </body>
  <body name="houseplant_1" pos="9.135 7.155 0" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0" mesh="plant_pot_39" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="foliage_40" group="1" material="finish_34" contype="0" conaffinity="0" />
  </body>
  <frame pos="9.135 7.155 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.45" size="0.225 0.225 0.45" name="houseplant_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_1" pos="9.36 8.759 1.35" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.25" mesh="frame_41" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.25" mesh="picture_42" group="1" material="finish_35" contype="0" conaffinity="0" />
  </body>
  <frame pos="9.36 8.759 1.35" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.25" size="0.015 0.45 0.25" name="painting_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_2" pos="5.24 6.905 1.35" euler="0 0 0">
   <geom type="mesh" pos="0 0 0.3" mesh="frame_43" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.3" mesh="picture_44" group="1" material="finish_35" contype="0" conaffinity="0" />
  </body>
  <frame pos="5.24 6.905 1.35" euler="0 0 0">
   <geom type="box" pos="0 0 0.3" size="0.015 0.25 0.3" name="painting_2_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="stand_1" pos="2.169 9.435 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.5375" size="0.225 0.9 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.323" size="0.215 0.89 0.202" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.21 0 0.323" mesh="picture_45" group="1" material="finish_38" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.0605" mesh="tapered_legs_46" group="1" material="finish_19" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.169 9.435 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.275" size="0.225 0.9 0.275" name="stand_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="television_1" pos="2.169 9.53 0.55" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.3696" size="0.02 0.5 0.2904" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.021 0 0.3721" mesh="picture_47" group="1" material="finish_39" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.0396" size="0.01 0.05 0.0396" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.007" mesh="casing_48" group="1" material="finish_19" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.169 9.53 0.55" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.33" size="0.1 0.5 0.33" name="television_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="sofa_1" pos="2.169 6.41 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0.055" mesh="square_legs_49" group="1" material="finish_40" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.005 0 0.198" mesh="casing_50" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.3825 0 0.436" mesh="casing_51" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.865 0.354" mesh="cushion_52" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.865 0.354" mesh="cushion_52" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.095 -0.39 0.369" mesh="cushion_53" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.295 -0.39 0.635" mesh="bolster_54" group="1" material="finish_43" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.095 0.39 0.369" mesh="cushion_53" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.295 0.39 0.635" mesh="bolster_54" group="1" material="finish_43" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.169 6.41 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.225" size="0.45 0.95 0.225" name="sofa_1_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.315 0 0.425" size="0.135 0.95 0.425" name="sofa_1_solid1" group="3" conaffinity="0" />
   <geom type="box" pos="0 -0.865 0.309" size="0.45 0.085 0.309" name="sofa_1_solid2" group="3" conaffinity="0" />
   <geom type="box" pos="0 0.865 0.309" size="0.45 0.085 0.309" name="sofa_1_solid3" group="3" conaffinity="0" />
  </frame>
  <body name="coffeetable_1" pos="2.169 7.995 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.4325" size="0.275 0.6 0.0175" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.3925" size="0.2365 0.516 0.0225" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.2075" mesh="square_legs_55" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.126" size="0.231 0.504 0.009" group="1" material="finish_36" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.169 7.995 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.225" size="0.275 0.6 0.225" name="coffeetable_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="rug_1" pos="2.169 7.96 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0.003" mesh="mat_56" group="1" material="finish_44" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.169 7.96 0" euler="0 0 1.5707963" />
  <body name="diningtable_1" pos="4.42 5.588 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.7325" size="0.4 0.75 0.0175" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.6775" size="0.344 0.645 0.0375" group="1" material="finish_45" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3575" mesh="turned_legs_57" group="1" material="finish_45" contype="0" conaffinity="0" />
  </body>
  <frame pos="4.42 5.588 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.375" size="0.4 0.75 0.375" name="diningtable_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="chair_1" pos="4.93 5.888 0" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_58" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_59" group="1" material="finish_42" contype="0" conaffinity="0" />
  </body>
  <frame pos="4.93 5.888 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" name="chair_1_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" name="chair_1_solid1" group="3" conaffinity="0" />
  </frame>
  <body name="chair_2" pos="4.93 5.288 0" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_58" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_59" group="1" material="finish_42" contype="0" conaffinity="0" />
  </body>
  <frame pos="4.93 5.288 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" name="chair_2_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" name="chair_2_solid1" group="3" conaffinity="0" />
  </frame>
  <body name="chair_3" pos="4.42 6.448 0" euler="0 0 -1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_58" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_59" group="1" material="finish_42" contype="0" conaffinity="0" />
  </body>
  <frame pos="4.42 6.448 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" name="chair_3_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" name="chair_3_solid1" group="3" conaffinity="0" />
  </frame>
  <body name="chair_4" pos="4.42 4.728 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_58" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_59" group="1" material="finish_42" contype="0" conaffinity="0" />
  </body>
  <frame pos="4.42 4.728 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" name="chair_4_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" name="chair_4_solid1" group="3" conaffinity="0" />
  </frame>
  <body name="table_1" pos="1.577 3.68 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.6475" size="0.24 0.36 0.0125" group="1" material="finish_36" conaffinity="0" />
   <geom type="box" pos="-0.009 0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="-0.009 -0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="-0.23 0 0.5685" size="0.01 0.337 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="0.212 0 0.6305" size="0.01 0.337 0.0045" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.251" size="0.231 0.36 0.251" group="3" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.4895" size="0.231 0.355 0.0125" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.009 0 0.2385" mesh="square_legs_60" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.1757" size="0.192 0.3096 0.009" group="1" material="finish_36" contype="0" conaffinity="0" />
   <body name="table_1_drawer">
    <inertial pos="0.0385 0 0.562" mass="1.5" diaginertia="0.0634945 0.0354901 0.0937986" />
    <joint name="table_1_joint" type="slide" pos="0.28 0 0.58" axis="1 0 0" range="0 0.41" frictionloss="3" stiffness="0" damping="0.9" armature="0.05" />
    <geom type="box" pos="0.231 0 0.562" size="0.009 0.349 0.072" group="1" material="finish_46" />
    <geom type="box" pos="0.002 0 0.509" size="0.22 0.335 0.005" group="1" material="finish_47" />
    <geom type="box" pos="-0.213 0 0.569" euler="0 1.5707963 1.5707963" size="0.335 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 -0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="mesh" pos="0.24 0 0.562" mesh="picture_61" group="1" material="finish_49" contype="0" conaffinity="0" />
    <geom type="cylinder" pos="0.24 0 0.58" euler="0 1.5707963 1.5707963" size="0.028 0.003" group="1" material="finish_19" contype="0" conaffinity="0" />
    <geom type="box" pos="0.2675 0 0.58" size="0.0275 0.015 0.0125" group="1" material="finish_19" />
   </body>
  </body>
  <body name="desklamp_1" pos="1.367 3.58 0.66" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="lamp_foot_62" group="1" material="finish_50" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.31" mesh="lamp_shade_63" group="1" material="finish_51" contype="0" conaffinity="0" />
  </body>
  <frame pos="1.367 3.58 0.66" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.2" size="0.11 0.11 0.2" name="desklamp_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="armchair_1" pos="0.677 3.85 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0.055" mesh="square_legs_64" group="1" material="finish_40" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.005 0 0.198" mesh="casing_65" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.3485 0 0.436" mesh="casing_66" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.3569 0.354" mesh="cushion_67" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.3569 0.354" mesh="cushion_67" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.083 0 0.369" mesh="cushion_68" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.267 0 0.635" mesh="bolster_69" group="1" material="finish_43" contype="0" conaffinity="0" />
  </body>
  <frame pos="0.677 3.85 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.225" size="0.41 0.43 0.225" name="armchair_1_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.287 0 0.425" size="0.123 0.43 0.425" name="armchair_1_solid1" group="3" conaffinity="0" />
   <geom type="box" pos="0 -0.3569 0.309" size="0.41 0.0731 0.309" name="armchair_1_solid2" group="3" conaffinity="0" />
   <geom type="box" pos="0 0.3569 0.309" size="0.41 0.0731 0.309" name="armchair_1_solid3" group="3" conaffinity="0" />
  </frame>
  <body name="floorlamp_1" pos="2.247 3.64 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="lamp_pole_70" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 1.44" mesh="lamp_shade_71" group="1" material="finish_51" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.247 3.64 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.8" size="0.2 0.2 0.8" name="floorlamp_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_3" pos="5.16 5.851 1.35" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.3" mesh="frame_72" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.3" mesh="picture_73" group="1" material="finish_52" contype="0" conaffinity="0" />
  </body>
  <frame pos="5.16 5.851 1.35" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.3" size="0.015 0.3 0.3" name="painting_3_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_4" pos="5.16 6.71 1.35" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.25" mesh="frame_74" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.25" mesh="picture_75" group="1" material="finish_53" contype="0" conaffinity="0" />
  </body>
  <frame pos="5.16 6.71 1.35" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.25" size="0.015 0.3 0.25" name="painting_4_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="bed_1" pos="6.24 2.4 0" euler="0 0 0">
   <geom type="mesh" pos="-0.97 0 0.5" mesh="casing_76" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.005 0 0.20075" mesh="casing_77" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.055" mesh="square_legs_78" group="1" material="finish_55" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.005 0 0.405" mesh="casing_79" group="1" material="finish_56" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.375 0 0.39775" mesh="casing_80" group="1" material="finish_57" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.28 0 0.42625" mesh="casing_81" group="1" material="finish_58" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.685 -0.368 0.595" mesh="puff_82" group="1" material="finish_56" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.685 0.368 0.595" mesh="puff_82" group="1" material="finish_56" contype="0" conaffinity="0" />
  </body>
  <frame pos="6.24 2.4 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.275" size="1 0.8 0.275" name="bed_1_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.97 0 0.5" size="0.03 0.8 0.5" name="bed_1_solid1" group="3" conaffinity="0" />
   <geom type="box" pos="-0.725 0 0.335" size="0.275 0.8 0.335" name="bed_1_solid2" group="3" conaffinity="0" />
  </frame>
  <body name="chestofdrawers_1" pos="8.76 4.61 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.8675" size="0.25 0.6 0.0125" group="1" material="finish_54" conaffinity="0" />
   <geom type="box" pos="-0.009 0.5485 0.7685" size="0.241 0.0465 0.0865" group="1" material="finish_59" conaffinity="0" />
   <geom type="box" pos="-0.009 -0.5485 0.7685" size="0.241 0.0465 0.0865" group="1" material="finish_59" conaffinity="0" />
   <geom type="box" pos="-0.235 0 0.7685" size="0.015 0.502 0.0865" group="1" material="finish_59" conaffinity="0" />
   <geom type="box" pos="0.222 0 0.8505" size="0.01 0.502 0.0045" group="1" material="finish_59" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.334" size="0.25 0.6 0.334" group="3" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.391" size="0.241 0.595 0.291" group="1" material="finish_59" conaffinity="0" />
   <geom type="mesh" pos="0.241 0 0.3885" mesh="picture_83" group="1" material="finish_60" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.01 0 0.05" mesh="square_legs_84" group="1" material="finish_61" contype="0" conaffinity="0" />
   <body name="chestofdrawers_1_drawer">
    <inertial pos="0.0435 0 0.762" mass="1.5" diaginertia="0.136332 0.0384251 0.1662911" />
    <joint name="chestofdrawers_1_joint" type="slide" pos="0.29 0 0.784" axis="1 0 0" range="0 0.42" frictionloss="3" stiffness="0" damping="0.9" armature="0.05" />
    <geom type="box" pos="0.241 0 0.762" size="0.009 0.514 0.092" group="1" material="finish_59" />
    <geom type="box" pos="0.007 0 0.689" size="0.225 0.5 0.005" group="1" material="finish_47" />
    <geom type="box" pos="-0.213 0 0.769" euler="0 1.5707963 1.5707963" size="0.5 0.075 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.012 0.495 0.769" euler="1.5707963 0 0" size="0.22 0.075 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.012 -0.495 0.769" euler="1.5707963 0 0" size="0.22 0.075 0.005" group="1" material="finish_48" />
    <geom type="mesh" pos="0.25 0 0.762" mesh="picture_85" group="1" material="finish_62" contype="0" conaffinity="0" />
    <geom type="cylinder" pos="0.25 0 0.784" euler="0 1.5707963 1.5707963" size="0.028 0.003" group="1" material="finish_50" contype="0" conaffinity="0" />
    <geom type="box" pos="0.2775 0 0.784" size="0.0275 0.015 0.0125" group="1" material="finish_50" />
   </body>
  </body>
  <body name="shelf_1" pos="9.2 0.95 0" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.845" mesh="shelf_frame_86" group="1" material="finish_63" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.0475" size="0.16 0.45 0.0125" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.4575" size="0.16 0.45 0.0125" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.8675" size="0.16 0.45 0.0125" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 1.2775" size="0.16 0.45 0.0125" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 1.6875" size="0.16 0.45 0.0125" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.045 0.1994" mesh="row_of_books_87" group="1" material="finish_64" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.18 0.6094" mesh="row_of_books_88" group="1" material="finish_64" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.126 1.0194" mesh="row_of_books_89" group="1" material="finish_64" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.045 1.4294" mesh="row_of_books_90" group="1" material="finish_64" contype="0" conaffinity="0" />
  </body>
  <frame pos="9.2 0.95 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.85" size="0.16 0.45 0.85" name="shelf_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="houseplant_2" pos="7.815 0.265 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="plant_pot_39" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="foliage_40" group="1" material="finish_65" contype="0" conaffinity="0" />
  </body>
  <frame pos="7.815 0.265 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.45" size="0.225 0.225 0.45" name="houseplant_2_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_5" pos="6.178 0.04 1.35" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0.25" mesh="frame_91" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.25" mesh="picture_92" group="1" material="finish_66" contype="0" conaffinity="0" />
  </body>
  <frame pos="6.178 0.04 1.35" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.25" size="0.015 0.5 0.25" name="painting_5_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="desk_1" pos="2.403 0.34 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.735" size="0.3 0.8 0.015" group="1" material="finish_67" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0.55 0.36" size="0.28 0.23 0.36" group="1" material="finish_68" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.286 0.55 0.38" mesh="picture_93" group="1" material="finish_69" contype="0" conaffinity="0" />
   <geom type="box" pos="0 -0.765 0.36" size="0.28 0.015 0.36" group="1" material="finish_68" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.26 -0.215 0.52875" size="0.01 0.535 0.19125" group="1" material="finish_70" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.403 0.34 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.375" size="0.3 0.8 0.375" name="desk_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="chair_5" pos="2.903 0.75 0" euler="0 0 -1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_58" group="1" material="finish_71" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_59" group="1" material="finish_72" contype="0" conaffinity="0" />
  </body>
  <frame pos="2.903 0.75 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" name="chair_5_solid0" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" name="chair_5_solid1" group="3" conaffinity="0" />
  </frame>
  <body name="desklamp_2" pos="3.053 0.18 0.75" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="lamp_foot_62" group="1" material="finish_20" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.31" mesh="lamp_shade_63" group="1" material="finish_51" contype="0" conaffinity="0" />
  </body>
  <frame pos="3.053 0.18 0.75" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.2" size="0.11 0.11 0.2" name="desklamp_2_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="shelf_2" pos="3.15 3.2 0" euler="0 0 -1.5707963">
   <geom type="mesh" pos="0 0 0.845" mesh="shelf_frame_86" group="1" material="finish_73" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.0475" size="0.16 0.45 0.0125" group="1" material="finish_67" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.4575" size="0.16 0.45 0.0125" group="1" material="finish_67" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.8675" size="0.16 0.45 0.0125" group="1" material="finish_67" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 1.2775" size="0.16 0.45 0.0125" group="1" material="finish_67" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 1.6875" size="0.16 0.45 0.0125" group="1" material="finish_67" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.18 0.1994" mesh="row_of_books_94" group="1" material="finish_64" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.126 0.6094" mesh="row_of_books_89" group="1" material="finish_64" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.045 1.0194" mesh="row_of_books_95" group="1" material="finish_64" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.18 1.4294" mesh="row_of_books_96" group="1" material="finish_64" contype="0" conaffinity="0" />
  </body>
  <frame pos="3.15 3.2 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.85" size="0.16 0.45 0.85" name="shelf_2_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="ashcan_1" pos="4.1 0.19 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="bin_body_97" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="bin_trim_98" group="1" material="finish_29" contype="0" conaffinity="0" />
  </body>
  <frame pos="4.1 0.19 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.25" size="0.15 0.15 0.25" name="ashcan_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_6" pos="1.918 3.36 1.35" euler="0 0 -1.5707963">
   <geom type="mesh" pos="0 0 0.3" mesh="frame_99" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.3" mesh="picture_100" group="1" material="finish_35" contype="0" conaffinity="0" />
  </body>
  <frame pos="1.918 3.36 1.35" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.3" size="0.015 0.4 0.3" name="painting_6_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="painting_7" pos="5.16 2.593 1.35" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.25" mesh="frame_91" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.25" mesh="picture_92" group="1" material="finish_53" contype="0" conaffinity="0" />
  </body>
  <frame pos="5.16 2.593 1.35" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.25" size="0.015 0.5 0.25" name="painting_7_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="toilet_1" pos="11.584 1.69 0" euler="0 0 1.5707963">
   <geom type="mesh" pos="0 0 0" mesh="toilet_pan_101" group="1" material="finish_74" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.252 0 0.584" mesh="casing_102" group="1" material="finish_75" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.161 0 0.192" mesh="casing_103" group="1" material="finish_74" contype="0" conaffinity="0" />
   <geom type="ellipsoid" pos="0.1085 0 0.316" size="0.105 0.084 0.004" group="1" material="finish_76" contype="0" conaffinity="0" />
  </body>
  <frame pos="11.584 1.69 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.4" size="0.35 0.21 0.4" name="toilet_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="sink_1" pos="12.02 3.22 0" euler="0 0 3.1415927">
   <geom type="mesh" pos="0.0288 0 0.775" mesh="tub_104" group="1" material="finish_74" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.1415 0 0.855" mesh="tap_105" group="1" material="finish_20" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.695" size="0.24 0.33 0.015" group="1" material="finish_77" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.015 0 0.34" size="0.225 0.32 0.34" group="1" material="finish_78" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2175 0 0.37" mesh="picture_106" group="1" material="finish_79" contype="0" conaffinity="0" />
  </body>
  <frame pos="12.02 3.22 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.5" size="0.24 0.33 0.5" name="sink_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="mirror_1" pos="12.26 3.22 1.25" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.35" mesh="frame_107" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.35" mesh="picture_108" group="1" material="finish_80" contype="0" conaffinity="0" />
  </body>
  <frame pos="12.26 3.22 1.25" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.35" size="0.015 0.25 0.35" name="mirror_1_solid0" group="3" conaffinity="0" />
  </frame>
  <body name="washingmachine_1" pos="10.812 1.65 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.44" size="0.31 0.31 0.44" group="3" conaffinity="0" />
   <geom type="cylinder" pos="0.31 0 0.8052" euler="0 1.5707963 1.5707963" size="0.026 0.002" group="1" material="finish_19" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.002 0 0.44" mesh="casing_109" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2945 0 0.44" mesh="picture_110" group="1" material="finish_81" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.31 0 0.396" mesh="porthole_111" group="1" material="finish_19" contype="0" conaffinity="0" />
   <body name="washingmachine_1_button">
    <inertial pos="0.32 0 0.8052" mass="0.02" diaginertia="7.3e-06 5.3e-06 5.3e-06" />
    <joint name="washingmachine_1_joint" type="slide" pos="0.33 0 0.8052" axis="-1 0 0" range="0 0.008" frictionloss="0" stiffness="300" damping="6" armature="0.05" />
    <geom type="cylinder" pos="0.32 0 0.8052" euler="0 1.5707963 1.5707963" size="0.02 0.01" group="1" material="finish_82" />
   </body>
  </body>
  <body name="keychain_1" pos="1.719 8.14 0.45" euler="0 0 -2.757">
   <freejoint name="keychain_1_joint" />
   <geom type="box" pos="0 0 0.008" size="0.05 0.025 0.008" group="3" mass="0.06" />
   <geom type="mesh" pos="0 0 0" mesh="steel_key_112" group="1" material="finish_20" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="brass_key_113" group="1" material="finish_20" contype="0" conaffinity="0" />
  </body>
  <body name="wallet_1" pos="7.069 2.994 0.55" euler="0 0 2.242">
   <freejoint name="wallet_1_joint" />
   <geom type="box" pos="0 0 0.01" size="0.05 0.033 0.01" group="3" mass="0.08" />
   <geom type="mesh" pos="0 0 0.01" mesh="leather_114" group="1" material="finish_83" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0.03 0.01" size="0.035 0.01 0.001" group="1" material="finish_84" contype="0" conaffinity="0" />
  </body>
  <body name="spatula_1" pos="5.705 7.44 0.9" euler="0 0 -0.111">
   <freejoint name="spatula_1_joint" />
   <geom type="box" pos="-0.073 0 0.004" size="0.037 0.03 0.004" group="3" mass="0.0226917" />
   <geom type="box" pos="0.037 0 0.01" size="0.073 0.01 0.01" group="3" mass="0.0373083" />
   <geom type="mesh" pos="0 0 0" mesh="spatula_blade_115" group="1" material="finish_20" contype="0" conaffinity="0" />
   <geom type="capsule" pos="0.05 0 0.01" euler="0 1.5707963 1.5707963" size="0.01 0.05" group="1" material="finish_67" contype="0" conaffinity="0" />
  </body>
  <body name="e0_Cellphone" pos="2.6652238 9.3019731 0.55" euler="0 0 2.5812894">
   <freejoint name="e0_Cellphone_joint" />
   <geom type="box" pos="0 0 0.008" size="0.066 0.033 0.008" group="3" mass="0.14" />
   <geom type="mesh" pos="0 0 0.008" mesh="phone_body_116" group="1" material="finish_85" contype="0" conaffinity="0" />
  </body>
  <body name="e1_Remote" pos="2.0456203 8.0636608 0.45" euler="0 0 -1.7989139">
   <freejoint name="e1_Remote_joint" />
   <geom type="box" pos="0 0 0.011" size="0.0775 0.022 0.011" group="3" mass="0.1" />
   <geom type="mesh" pos="0 0 0.011" mesh="remote_body_117" group="1" material="finish_86" contype="0" conaffinity="0" />
  </body>
  <body name="e2_Cellphone" pos="4.3774467 5.0743056 0.75" euler="0 0 1.2338205">
   <freejoint name="e2_Cellphone_joint" />
   <geom type="box" pos="0 0 0.008" size="0.066 0.033 0.008" group="3" mass="0.14" />
   <geom type="mesh" pos="0 0 0.008" mesh="phone_body_116" group="1" material="finish_85" contype="0" conaffinity="0" />
  </body>
  <body name="h0_Alarm_Clock" pos="-6.031422 -0.031422 0" euler="0 0 0">
   <freejoint name="h0_Alarm_Clock_joint" />
   <geom type="box" pos="0 0 0.043" size="0.037 0.02 0.043" group="3" mass="0.14" />
   <geom type="mesh" pos="0 0 0" mesh="clock_case_118" group="1" material="finish_87" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="clock_bells_119" group="1" material="finish_50" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="clock_dials_120" group="1" material="finish_88" contype="0" conaffinity="0" />
  </body>
  <body name="h1_Alarm_Clock" pos="-6.031422 0.368578 0" euler="0 0 0">
   <freejoint name="h1_Alarm_Clock_joint" />
   <geom type="box" pos="0 0 0.043" size="0.037 0.02 0.043" group="3" mass="0.14" />
   <geom type="mesh" pos="0 0 0" mesh="clock_case_118" group="1" material="finish_89" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="clock_bells_119" group="1" material="finish_50" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="clock_dials_120" group="1" material="finish_88" contype="0" conaffinity="0" />
  </body>
  <body name="h2_Book" pos="-6.031422 0.768578 0" euler="0 0 0">
   <freejoint name="h2_Book_joint" />
   <geom type="box" pos="0 0 0.012" size="0.053 0.034 0.012" group="3" mass="0.15" />
   <geom type="mesh" pos="0 0 0" mesh="book_cover_121" group="1" material="finish_90" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.012" size="0.05 0.0315 0.0095" group="1" material="finish_56" contype="0" conaffinity="0" />
  </body>
 </worldbody>
 <contact>
  <exclude body1="refrigerator_1" body2="refrigerator_1_door" />
  <exclude body1="coffeemaker_1" body2="coffeemaker_1_button" />
  <exclude body1="table_1" body2="table_1_drawer" />
  <exclude body1="chestofdrawers_1" body2="chestofdrawers_1_drawer" />
  <exclude body1="washingmachine_1" body2="washingmachine_1_button" />
 </contact>
 <equality>
  <joint joint1="left_finger" joint2="right_finger" solref="0.016 1" solimp="0.95 0.99 0.001" />
 </equality>
 <actuator>
  <position name="base_x" joint="base_x" kp="100000" kv="5000" timeconst="0.04" forcerange="-1500 1500" />
  <position name="base_y" joint="base_y" kp="100000" kv="5000" timeconst="0.04" forcerange="-1500 1500" />
  <position name="base_theta" joint="base_theta" kp="5000" kv="250" timeconst="0.04" forcerange="-300 300" />
  <position name="joint1" joint="joint1" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint2" joint="joint2" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint3" joint="joint3" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint4" joint="joint4" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint5" joint="joint5" inheritrange="1" kp="500" kv="25" timeconst="0.04" forcerange="-12 12" />
  <position name="joint6" joint="joint6" inheritrange="1" kp="500" kv="25" timeconst="0.04" forcerange="-12 12" />
  <position name="joint7" joint="joint7" inheritrange="1" kp="500" kv="25" timeconst="0.04" forcerange="-12 12" />
  <position name="gripper" joint="left_finger" kp="2000" ctrlrange="-0.02 0.04" forcerange="-50 50" />
 </actuator>
</mujoco>
